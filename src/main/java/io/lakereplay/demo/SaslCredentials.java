package io.lakereplay.demo;

import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.security.plain.PlainLoginModule;

/** The only SASL/PLAIN user of the demo's broker, with a random password. */
final class SaslCredentials {
  private static final String USERNAME = "demo";

  private final String password = UUID.randomUUID().toString();

  /** The properties that a Java client needs to authenticate. */
  Map<String, String> toClientProperties() {
    return Map.of(
        "security.protocol", "SASL_PLAINTEXT",
        "sasl.mechanism", "PLAIN",
        "sasl.jaas.config", toLoginOptions() + ";");
  }

  /** Defines the user, and makes the broker authenticate to its controller as that user. */
  String toServerJaasConfig() {
    return "%s user_%s=\"%s\";".formatted(toLoginOptions(), USERNAME, password);
  }

  /** The properties that kcat and other librdkafka clients need to authenticate. */
  Map<String, String> toLibrdkafkaProperties() {
    return Map.of(
        "security.protocol",
        "SASL_PLAINTEXT",
        "sasl.mechanism",
        "PLAIN",
        "sasl.username",
        USERNAME,
        "sasl.password",
        password);
  }

  private String toLoginOptions() {
    return "%s required username=\"%s\" password=\"%s\""
        .formatted(PlainLoginModule.class.getName(), USERNAME, password);
  }
}
