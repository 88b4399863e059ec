package io.lakereplay.cluster;

import io.lakereplay.testing.JavaProcess;
import io.lakereplay.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A broker with a second listener, which takes TLS and a SASL password. */
record SecuredBroker(TestBroker broker, Map<String, String> clientProperties) {
  static final String PASSWORD = "sasl-hunter2";
  static final String STORE_PASSWORD = "store-hunter2";
  private static final String PLAIN_LOGIN_MODULE =
      "org.apache.kafka.common.security.plain.PlainLoginModule";

  static SecuredBroker start(Path directory) throws IOException, InterruptedException {
    String store = directory.resolve("keys.p12").toString();
    String keytool =
        "-m java.base/sun.security.tools.keytool.Main -genkeypair -keyalg EC -dname CN=broker"
            + " -ext san=ip:127.0.0.1 -storepass %s -keystore %s".formatted(STORE_PASSWORD, store);
    try (var keytoolProcess =
        new JavaProcess(
            directory.resolve("keytool.out"), Map.of(), List.of(keytool.split(" ", 13)))) {
      if (keytoolProcess.awaitExitCode() != 0) {
        throw new IOException(keytoolProcess.readOutput());
      }
    }
    int plaintextPort = TestBroker.findFreePort();
    int controllerPort = TestBroker.findFreePort();
    int saslSslPort = TestBroker.findFreePort();
    Map<String, String> server = new HashMap<>();
    server.put(
        "listeners",
        "PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d,SASL_SSL://127.0.0.1:%d"
            .formatted(plaintextPort, controllerPort, saslSslPort));
    server.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL");
    server.put("sasl.enabled.mechanisms", "PLAIN");
    server.put(
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        "%s required user_replay=\"%s\";".formatted(PLAIN_LOGIN_MODULE, PASSWORD));
    server.put("ssl.keystore.location", store);
    server.put("ssl.keystore.password", STORE_PASSWORD);
    return new SecuredBroker(
        new TestBroker(plaintextPort, controllerPort, server),
        Map.of(
            "bootstrap.servers",
            "127.0.0.1:" + saslSslPort,
            "security.protocol",
            "SASL_SSL",
            "sasl.mechanism",
            "PLAIN",
            "sasl.jaas.config",
            createJaasConfig(PASSWORD),
            "ssl.truststore.location",
            store,
            "ssl.truststore.password",
            STORE_PASSWORD));
  }

  static String createJaasConfig(String password) {
    return "%s required username=\"replay\" password=\"%s\";"
        .formatted(PLAIN_LOGIN_MODULE, password);
  }
}
