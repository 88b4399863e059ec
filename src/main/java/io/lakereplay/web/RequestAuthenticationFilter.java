package io.lakereplay.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.Header;
import io.javalin.http.UnauthorizedResponse;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks each request's token, Host and Origin. Every local user and every open web page can send
 * requests to a loopback port, so binding to loopback is not sufficient.
 *
 * <p>The token is never stored in a cookie, which browsers would send to every port of the host.
 */
final class RequestAuthenticationFilter {
  static final String ASSETS_PATH = "/assets";
  private static final String BEARER_PREFIX = "Bearer ";
  private static final String CONTENT_SECURITY_POLICY =
      "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

  private final String token;
  private final Set<String> allowedHosts =
      new HashSet<>(List.of("localhost", "127.0.0.1", "[::1]"));

  RequestAuthenticationFilter(List<String> additionalHosts) {
    byte[] tokenBytes = new byte[16];
    new SecureRandom().nextBytes(tokenBytes);
    token = HexFormat.of().formatHex(tokenBytes);
    additionalHosts.forEach(host -> allowedHosts.add(host.toLowerCase(Locale.ROOT)));
  }

  String getToken() {
    return token;
  }

  /** Runs before every request. */
  void authenticateRequest(Context request) {
    request.header(Header.CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY);
    request.header(Header.X_CONTENT_TYPE_OPTIONS, "nosniff");
    request.header(Header.REFERRER_POLICY, "no-referrer");
    request.header(Header.CACHE_CONTROL, "no-store");
    // Ignore the port, which a tunnel may change. DNS rebinding forges only the host name.
    String host = String.valueOf(request.header(Header.HOST)).toLowerCase(Locale.ROOT);
    if (!allowedHosts.contains(host.replaceFirst(":\\d+$", ""))) {
      throw new ForbiddenResponse(
          "The Host header is not allowed. Use the address that the console printed, or start it"
              + " with --allow-host.");
    }
    String origin = request.header(Header.ORIGIN);
    if (origin != null && !origin.equals("http://" + host) && !origin.equals("https://" + host)) {
      throw new ForbiddenResponse("Cross-origin requests are not allowed.");
    }
    if (!request.path().startsWith(ASSETS_PATH + "/") && !hasValidToken(request)) {
      throw new UnauthorizedResponse(
          "The token is missing or invalid. Use the address that the console printed when it"
              + " last started.");
    }
  }

  private boolean hasValidToken(Context request) {
    String authorization = request.header(Header.AUTHORIZATION);
    return (authorization != null && authorization.startsWith(BEARER_PREFIX))
        ? isValidToken(authorization.substring(BEARER_PREFIX.length()))
        : isValidToken(request.queryParam("token"));
  }

  private boolean isValidToken(@Nullable String text) {
    return text != null && MessageDigest.isEqual(text.getBytes(UTF_8), token.getBytes(UTF_8));
  }
}
