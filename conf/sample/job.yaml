# The replay that `docker compose run --rm sample` submits: five minutes of synthetic orders, in 30 s.
lake: s3://lake
sourceTopic: orders
destinationTopic: orders-replayed
replaySpeed: 10
transformations:
  - REMOVE value.card
kafka:
  bootstrap.servers: 127.0.0.1:9092
# For lake-replay on the host. The cluster reads S3 with its own settings, from conf/config.yaml.
flink:
  s3.endpoint: http://127.0.0.1:9000
  s3.endpoint.region: us-east-1
  s3.path.style.access: true
  s3.aws.credentials.provider: org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider
  s3.access-key: lake-replay
  s3.secret-key: lake-replay-sample
