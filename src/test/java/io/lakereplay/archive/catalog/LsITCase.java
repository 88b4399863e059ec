package io.lakereplay.archive.catalog;

import static io.lakereplay.archive.TestArchives.createSequence;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LsITCase {

  @Test
  void testListsTopicsAndDescribesOne(@TempDir Path home) throws IOException {
    new TestLake(home.resolve("lake"), "orders")
        .withKeyDirectories()
        .write(createSequence(2, 0, 10));
    Files.createFile(home.resolve("lake/workspace/Raw/Topic=orders/_lost_v1_part_2_off_10_19"));
    Cli cli = new Cli(home);

    assertThat(cli.run("ls", "--lake", "lake").assertExitCode(0).out())
        .containsPattern("workspace +orders");
    assertThat(cli.run("ls", "--lake", "lake", "orders", "--keys", 2).assertExitCode(0).out())
        .contains(
            "5 files",
            "1970-01-01T00:00:01Z to 1970-01-01T00:00:10Z",
            "k1",
            "3 more keys",
            "###",
            "Lost: offsets 10 to 19 of partition 2")
        .doesNotContain("k2");
    JsonNode topic =
        cli.run("ls", "--lake", "lake", "orders", "--json").assertExitCode(0).parseJson();
    assertThat(topic.at("/partitions/0/partition").asInt()).isEqualTo(2);
    assertThat(topic.get("lost"))
        .hasToString("[{\"partition\":2,\"firstOffset\":10,\"lastOffset\":19}]");
    assertThat(topic.get("keys").findValuesAsText("key"))
        .containsExactly("k0", "k1", "k2", "k3", "k4");
    assertThat(cli.run("ls", "--lake", "lake", "order").assertExitCode(2).err())
        .contains("Its topics: orders");
  }
}
