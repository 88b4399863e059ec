# Sets every option that has a digest, except useOriginalMessagePartition, which excludes another.
lake: file:///data/lake/
sourceWorkspaceId: shop
sourceTopic: orders
sourceKeys: [b, a, b]
sourcePartitions: [10, 2, 2]
fromTimestamp: 2024-07-01
toTimestamp: 2024-07-02
sourceFormat: {name: JSONL, timestamp: value.time, key: key.id}
timestampsType: original
replayedKeys: [x, y, x]
keyRewrite: {B: {matchPattern: "^a(.*)", rewritePattern: "b$1"}}
environment:
  STREAMX_INBOXES_KEY-REGEX-REWRITE_PATTERNS_A_MATCH-PATTERN: c
  STREAMX_INBOXES_KEY-REGEX-REWRITE_PATTERNS_A_REWRITE-PATTERN: ""
transformations:
  - HASH key
  - AT value.name SET TO José
  - searchReplace: {key: a, regex: b, replacement: c}
  - searchReplace: {key: a, regex: b, replacement: "", matchCase: true, submax: 2, regexEngine: posix, comment: d}
  - function: .record
  - filter: .id > 1
transform: {path: record.id}
hashSecret: s3cret
replayedKeysSuffix: copy
suffixReplayedKeysWithTimestamp: true
replayedKeysSuffixSeparator: ""
sourceHeaders: true
destinationTopic: orders-staging
destinationPartition: 0
partitioner: crc32
deliveryGuarantee: exactly-once
allowSourceTopic: cluster-a
