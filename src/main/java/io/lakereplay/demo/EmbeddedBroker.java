package io.lakereplay.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A real Kafka broker in this process: one KRaft node on loopback. */
public final class EmbeddedBroker implements AutoCloseable {
  private final KafkaRaftServer server;
  private final int port;

  private EmbeddedBroker(KafkaRaftServer server, int port) {
    this.server = server;
    this.port = port;
  }

  /**
   * Starts on free ports. Both listeners require SASL/PLAIN, because every local user can connect
   * to a loopback port.
   */
  static EmbeddedBroker startAuthenticated(Path directory, SaslCredentials credentials)
      throws IOException {
    int port = findFreePort();
    int controllerPort = findFreePort();
    String jaasConfig = credentials.toServerJaasConfig();
    return start(
        directory,
        port,
        controllerPort,
        Map.of(
            "listeners",
                "BROKER://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d".formatted(port, controllerPort),
            "inter.broker.listener.name", "BROKER",
            "listener.security.protocol.map", "BROKER:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
            "sasl.enabled.mechanisms", "PLAIN",
            "sasl.mechanism.inter.broker.protocol", "PLAIN",
            "sasl.mechanism.controller.protocol", "PLAIN",
            "listener.name.broker.plain.sasl.jaas.config", jaasConfig,
            "listener.name.controller.plain.sasl.jaas.config", jaasConfig));
  }

  /** Starts with the data that {@code directory} contains from an earlier start, if any. */
  public static EmbeddedBroker start(
      Path directory, int port, int controllerPort, Map<String, String> overrides)
      throws IOException {
    Map<String, String> properties = new HashMap<>();
    properties.put("process.roles", "broker,controller");
    properties.put("node.id", "1");
    properties.put("controller.quorum.voters", "1@127.0.0.1:" + controllerPort);
    properties.put("controller.listener.names", "CONTROLLER");
    properties.put(
        "listeners",
        "PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d".formatted(port, controllerPort));
    properties.put("log.dirs", directory.toString());
    properties.put("offsets.topic.replication.factor", "1");
    properties.put("offsets.topic.num.partitions", "1");
    properties.put("transaction.state.log.replication.factor", "1");
    properties.put("transaction.state.log.min.isr", "1");
    properties.put("transaction.state.log.num.partitions", "1");
    properties.put("group.initial.rebalance.delay.ms", "0");
    properties.put("log.cleaner.dedupe.buffer.size", Integer.toString(2 << 20));
    properties.put("controlled.shutdown.enable", "false");
    properties.putAll(overrides);
    KafkaConfig config = new KafkaConfig(properties, false);
    Path metaPropertiesFile = directory.resolve("meta.properties");
    if (!Files.exists(metaPropertiesFile)) {
      // Formats the log directory. Kafka's StorageTool would print to standard output.
      Files.createDirectories(directory);
      Files.writeString(
          metaPropertiesFile, "version=1\nnode.id=1\ncluster.id=" + Uuid.randomUuid() + "\n");
    }
    KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
    server.startup();
    return new EmbeddedBroker(server, port);
  }

  /** Returns a loopback port that is currently unused. */
  public static int findFreePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public String getBootstrapServers() {
    return "127.0.0.1:" + port;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
