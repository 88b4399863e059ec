package io.lakereplay.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/** S3Proxy on loopback, in a separate process, with its objects in memory. */
public final class TestS3 {
  public static final String SECRET_KEY = "s3-secret-of-the-tests";
  private static final String ACCESS_KEY = "tests";

  private static TestS3 sharedInstance;

  private final int port = TestBroker.findFreePort();
  private final AtomicInteger bucketCount = new AtomicInteger();

  /** Returns this JVM's server, which starts on first use. */
  public static synchronized TestS3 getSharedInstance() throws IOException {
    if (sharedInstance == null) {
      sharedInstance = new TestS3();
    }
    return sharedInstance;
  }

  private TestS3() throws IOException {
    Path directory = Files.createTempDirectory(Path.of("target"), "s3proxy-");
    Path configFile =
        Files.writeString(
            directory.resolve("s3proxy.conf"),
            """
            s3proxy.endpoint=http://127.0.0.1:%d
            s3proxy.authorization=aws-v2-or-v4
            s3proxy.identity=%s
            s3proxy.credential=%s
            jclouds.provider=transient
            jclouds.identity=unused
            jclouds.credential=unused
            """
                .formatted(port, ACCESS_KEY, SECRET_KEY));
    List<String> arguments = new ArrayList<>(JavaProcess.QUICK_START);
    arguments.addAll(
        List.of("-jar", "target/test-tools/s3proxy.jar", "--properties", configFile.toString()));
    new JavaProcess(directory.resolve("s3proxy.log"), Map.of("LOG_LEVEL", "warn"), arguments)
        .awaitReady(() -> sendPutRequest("/ready", new byte[0]) == HttpURLConnection.HTTP_OK);
  }

  public int getPort() {
    return port;
  }

  public Map<String, String> getFlinkProperties() {
    return getFlinkProperties(port);
  }

  /**
   * The settings for a loopback port, such as a {@link TcpProxy}'s. The provider and region are
   * pinned, because the SDK's default chains end at a cloud's instance metadata address.
   */
  public static Map<String, String> getFlinkProperties(int port) {
    return Map.of(
        "s3.endpoint",
        "http://127.0.0.1:" + port,
        "s3.endpoint.region",
        "us-east-1",
        "s3.path.style.access",
        "true",
        "s3.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "s3.access-key",
        ACCESS_KEY,
        "s3.secret-key",
        SECRET_KEY);
  }

  /** Creates an empty bucket, and returns it as {@code s3://name}. */
  public String createBucket() {
    String bucket = "s3://bucket-" + bucketCount.incrementAndGet();
    putObject(bucket, new byte[0]);
    return bucket;
  }

  /** Stores an object under exactly this {@code s3://bucket/key}, without the code under test. */
  public void putObject(String location, byte[] content) {
    String path =
        URLEncoder.encode(location.substring("s3:/".length()), UTF_8)
            .replace("+", "%20")
            .replace("%2F", "/");
    try {
      int status = sendPutRequest(path, content);
      if (status != HttpURLConnection.HTTP_OK) {
        throw new IOException("PUT " + location + " gave " + status);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Copies a local directory into a new bucket, and returns the bucket. */
  public String uploadDirectory(Path directory) throws IOException {
    return uploadDirectory(directory, createBucket());
  }

  public String uploadDirectory(Path directory, String bucket) throws IOException {
    try (Stream<Path> tree = Files.walk(directory)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        putObject(bucket + "/" + directory.relativize(file), Files.readAllBytes(file));
      }
    }
    return bucket;
  }

  /** Sends a PUT request with a version 2 signature, and returns the status code. */
  private int sendPutRequest(String path, byte[] content) throws IOException {
    String contentType = "application/octet-stream";
    String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC));
    byte[] signature =
        new HmacUtils(HmacAlgorithms.HMAC_SHA_1, SECRET_KEY)
            .hmac(String.join("\n", "PUT", "", contentType, date, path));
    var request = (HttpURLConnection) new URL("http", "127.0.0.1", port, path).openConnection();
    request.setRequestMethod("PUT");
    request.setRequestProperty("Content-Type", contentType);
    request.setRequestProperty("Date", date);
    request.setRequestProperty(
        "Authorization", "AWS " + ACCESS_KEY + ":" + Base64.getEncoder().encodeToString(signature));
    request.setDoOutput(true);
    try (OutputStream body = request.getOutputStream()) {
      body.write(content);
    }
    return request.getResponseCode();
  }
}
