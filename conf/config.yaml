# Flink 1.19 settings for the cluster in docker-compose.yml. The cluster tests start from this file
# too, and change only ports, storage, sizes and timeouts.

# What Flink needs on Java 17. This file replaces the distribution's, which has the same list.
env.java.opts.all: >-
  --add-exports=java.base/sun.net.util=ALL-UNNAMED
  --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED
  --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED
  --add-opens=java.base/java.io=ALL-UNNAMED
  --add-opens=java.base/java.lang=ALL-UNNAMED
  --add-opens=java.base/java.lang.reflect=ALL-UNNAMED
  --add-opens=java.base/java.net=ALL-UNNAMED
  --add-opens=java.base/java.nio=ALL-UNNAMED
  --add-opens=java.base/java.text=ALL-UNNAMED
  --add-opens=java.base/java.time=ALL-UNNAMED
  --add-opens=java.base/java.util=ALL-UNNAMED
  --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
  --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED
  --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED
  --add-opens=java.base/sun.nio.ch=ALL-UNNAMED

jobmanager.rpc.address: 127.0.0.1
jobmanager.memory.process.size: 1600m
# Inside the container. docker-compose.yml publishes the port on loopback only.
rest.bind-address: 0.0.0.0
rest.address: 127.0.0.1

taskmanager.host: 127.0.0.1
taskmanager.numberOfTaskSlots: 2
taskmanager.memory.process.size: 2g
# A replay has no shuffle and no RocksDB, so the memory goes to the heap.
taskmanager.memory.managed.size: 0
taskmanager.memory.network.min: 16m
taskmanager.memory.network.max: 16m
parallelism.default: 2
# Spread a replay over all TaskManagers.
cluster.evenly-spread-out-slots: true

state.checkpoints.dir: s3://flink/checkpoints
state.savepoints.dir: s3://flink/savepoints

# MinIO, with credentials that are for this sample only.
s3.endpoint: http://127.0.0.1:9000
# The image rewrites this file as nested YAML, where no key may be a prefix of another one.
# s3.endpoint.region would collide with s3.endpoint, so the region has Hadoop's prefix.
fs.s3a.endpoint.region: us-east-1
s3.path.style.access: true
s3.aws.credentials.provider: org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider
s3.access-key: lake-replay
s3.secret-key: lake-replay-sample
security.delegation.tokens.enabled: false

# Enough connections for a replay's concurrent reads, and timeouts that fail within seconds.
s3.connection.maximum: 128
s3.connection.establish.timeout: 5000
s3.connection.timeout: 10000
s3.attempts.maximum: 1
s3.retry.limit: 3
s3.directory.marker.retention: keep
