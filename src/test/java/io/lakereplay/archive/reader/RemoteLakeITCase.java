package io.lakereplay.archive.reader;

import static io.lakereplay.archive.TestArchives.createSequence;
import static io.lakereplay.testing.TestLake.createRecord;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.archive.TestArchives;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.flink.fs.FileSystemInitializer;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.TestLake;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemoteLakeITCase {

  @Test
  void testReadsSmallFilesLargeFilesAndSingleDumpFromS3(@TempDir Path directory)
      throws IOException {
    List<ArchivedRecord> records = new ArrayList<>(createSequence(0, 0, 200));
    records.add(createRecord(0, 200, 1, "aa:bb 50%25", "v"));
    new TestLake(directory, "t").withKeyDirectories().withRecordsPerFlush(25).write(records);
    List<ArchivedRecord> largeFileRecords = createSequence(1, 0, 60_000);
    new TestLake(directory, "t").withCodec("null").write(largeFileRecords);
    records.addAll(largeFileRecords);
    TestArchives.writeLines(
        directory.resolve("dump"), "{'topic':'d','partition':0,'offset':3,'payload':'v'}");
    TestS3 s3 = TestS3.getSharedInstance();
    FileSystemInitializer.initialize(s3.getFlinkProperties());
    String bucket = s3.uploadDirectory(directory);

    ScanPlan plan = ScanPlanner.planScan(ScanConfig.of(bucket, null, "t"));

    assertThat(plan.getTopicIndex().getTopic().workspace()).isEqualTo("workspace");
    assertThat(ReadResult.readAll(plan, ReaderResourcePool.forProcess()).records())
        .isEqualTo(records);
    assertThat(ReadResult.readAll(plan, new ReaderResourcePool(1 << 20, 0, 0)).records())
        .isEqualTo(records);
    assertThat(TestLake.readAll(ScanConfig.of(bucket + "/dump", null, "d")))
        .containsExactly(createRecord(0, 3, ArchivedRecord.NO_TIMESTAMP, null, "v"));
  }
}
