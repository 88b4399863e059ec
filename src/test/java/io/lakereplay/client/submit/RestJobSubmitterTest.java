package io.lakereplay.client.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.lakereplay.common.ValidationException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RestJobSubmitterTest {
  @Test
  void testServerThatIsNotFlinkIsRefused() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] page = "<html>Welcome</html>".getBytes(UTF_8);
          exchange.sendResponseHeaders(200, page.length);
          exchange.getResponseBody().write(page);
          exchange.close();
        });
    server.start();
    String address = "127.0.0.1:" + server.getAddress().getPort();
    try {
      assertThatThrownBy(() -> new RestJobSubmitter(address, Map.of()))
          .isInstanceOf(ValidationException.class)
          .hasMessageContainingAll(address, "is not Flink's REST API");
    } finally {
      server.stop(0);
    }
  }
}
