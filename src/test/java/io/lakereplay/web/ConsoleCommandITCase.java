package io.lakereplay.web;

import static io.lakereplay.web.Browser.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestBroker;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the console as a separate process, together with the other commands. */
class ConsoleCommandITCase {
  @TempDir Path home;

  private static ConsoleApiClient connectClient(Cli.Running console) {
    String out =
        awaitCondition()
            .until(() -> Files.readString(console.out()), text -> text.contains("Ctrl-C"));
    return new ConsoleApiClient(URI.create(out.replaceFirst("(?s).*(http://\\S+).*", "$1")));
  }

  private Cli.Running startConsole(Cli cli, String secret) {
    return cli.start(
        "console",
        "--port",
        0,
        "--lake",
        "lake",
        "--bootstrap-servers",
        TestBroker.getShared().getBootstrapServers(),
        "--set",
        "hashSecret=" + secret);
  }

  @Test
  void testReplayOutlivesConsoleWithoutStoringSecret() throws IOException {
    ShopLakeFixture.writeLake(home.resolve("lake"));
    Cli cli = new Cli(home);
    String topic = TestBroker.newTopicName();
    Map<String, ?> job =
        Map.of(
            "sourceTopic",
            "orders",
            "destinationTopic",
            topic,
            "transformations",
            List.of("HASH key"));
    String replayPath = "replays/" + topic;
    try {
      try (Cli.Running console = startConsole(cli, "hunter2")) {
        ConsoleApiClient api = connectClient(console);
        api.post("replays", Map.of("job", job)).requireOk();
        awaitCondition().until(() -> api.get(replayPath).requireOk().path("sent").asLong() > 0);
        assertThat(
                api.post(replayPath + "/speed", Map.of("replaySpeed", "fast")).getStatusAndError())
            .contains("400", "must be a number");
        assertThat(api.post("replays", Map.of("job", job)).getStatusAndError())
            .contains("400", "playing");
      }

      try (Cli.Running console = startConsole(cli, "hunter3")) {
        ConsoleApiClient api = connectClient(console);
        JsonNode details = api.get(replayPath).requireOk();
        assertThat(details.path("state").asText()).isEqualTo("playing");
        assertThat(details.at("/rules/0/hits").asLong()).isPositive();
        assertThat(api.post(replayPath + "/restart", Map.of()).getStatusAndError())
            .contains("400", "another hashSecret");
        assertThat(api.post(replayPath + "/stop", Map.of()).requireOk().path("state").asText())
            .isEqualTo("stopped");
        assertThat(api.get("replays/..%2Fnone").status()).isIn(400, 404);
      }
    } finally {
      cli.run("stop", topic);
    }
    try (Stream<Path> files = Files.walk(cli.getStateDirectory())) {
      assertThat(files.filter(Files::isRegularFile))
          .noneSatisfy(file -> assertThat(file).binaryContent().asString().contains("hunter2"));
    }
  }

  @Test
  void testDemoKeepServesConsoleAndAuthenticatedBroker() throws Exception {
    try (Cli.Running demo = new Cli(home).start("demo", "--keep")) {
      ConsoleApiClient api = connectClient(demo);

      assertThat(api.get("topics").requireOk().path("topics")).isNotEmpty();
      assertThat(api.get("replays").requireOk().at("/replays/0/state").asText())
          .isEqualTo("finished");
      assertThat(api.post("replays/demo/verify", Map.of()).requireOk().path("ok").asBoolean())
          .isTrue();
      assertBrokerRequiresCredentials(Files.readString(demo.out()));

      demo.process().destroy();
      demo.awaitExit().assertExitCode(0);
    }
  }

  private static void assertBrokerRequiresCredentials(String demoOutput) throws Exception {
    Path configFile = Path.of(demoOutput.replaceFirst("(?s).* (\\S+client.properties).*", "$1"));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(configFile.getParent())))
        .isEqualTo("rwx------");
    Properties properties = Utils.loadProps(configFile.toString());
    try (Admin admin = Admin.create(properties)) {
      assertThat(admin.listTopics().names().get()).contains("orders-staging");
    }

    String jaasConfig = properties.getProperty("sasl.jaas.config");
    properties.put("sasl.jaas.config", jaasConfig.replace("password=\"", "password=\"wrong"));
    try (Admin admin = Admin.create(properties)) {
      assertThatThrownBy(() -> admin.listTopics().names().get())
          .hasCauseInstanceOf(SaslAuthenticationException.class);
    }

    // The broker closes an unauthenticated connection, and the client retries until its timeout.
    properties.put("security.protocol", "PLAINTEXT");
    try (Admin admin = Admin.create(properties)) {
      assertThatThrownBy(
              () -> admin.listTopics(new ListTopicsOptions().timeoutMs(1000)).names().get())
          .hasCauseInstanceOf(TimeoutException.class);
    }
  }
}
