# Production traffic for a staging cluster, anonymised. Change the field names to yours, then:
#
#   export REPLAY_SECRET=$(openssl rand -hex 32)
#   ./lake-replay preview jobs/production-to-staging.yaml --lake ./lake
#   ./lake-replay run jobs/production-to-staging.yaml --lake ./lake
#
# Keep the secret: resuming needs it, and the same secret gives the same ids in every topic.
lake: s3://archive/lake
sourceTopic: orders
destinationTopic: staging-orders
kafka:
  bootstrap.servers: localhost:9092

replaySpeed: 10
removeGaps: true

hashSecret: ${REPLAY_SECRET}
# A message that a rule cannot mask stops the replay. `skip` omits it; never use `pass` here.
onError: fail

# The job is refused if no sampled message has a rule's target. IF PRESENT and `optional` disable
# that check for one rule, so use them only for fields that your messages may lack.
transformations:
  # Ids stay distinct and still join, but cannot be looked up without the secret.
  - HASH key
  - HASH value.user.id

  # Remove the fields that staging does not need.
  - REMOVE value.card
  - REMOVE value.user.ssn IF PRESENT
  - REMOVE value.user.phone IF PRESENT
  - REMOVE value.user.address IF PRESENT
  - REMOVE header.authorization

  # Keep the format of the fields that its consumers read.
  - AT value.user.name SET TO "Test User" IF PRESENT
  - HASH value.user.email
  - searchReplace: {key: value.user.email, regex: '^(.{16}).*', replacement: '%1@example.com'}

  # Prevent calls back into production.
  - AT value.apiUrl REPLACE TEXT https://api.example.com WITH https://api.staging.example.com IF PRESENT
  - AT header.x-environment SET TO staging OR CREATE
