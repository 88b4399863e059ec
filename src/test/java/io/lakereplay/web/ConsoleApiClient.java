package io.lakereplay.web;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;

/** Calls the console's JSON API, and repeats a request while the status is 202. */
public record ConsoleApiClient(URI address) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final int NOT_READY_STATUS = 202;

  public record Response(int status, JsonNode json) {
    public JsonNode requireOk() {
      if (status != 200) {
        throw new AssertionError(this);
      }
      return json;
    }

    String getStatusAndError() {
      return status + " " + json.path("error").asText();
    }
  }

  String getToken() {
    return address.getQuery().substring("token=".length());
  }

  public Response get(String path) {
    return sendRequest(createRequest(path));
  }

  public Response post(String path, Map<String, ?> body) {
    return sendRequest(
        createRequest(path).POST(BodyPublishers.ofString(JSON.valueToTree(body).toString())));
  }

  private HttpRequest.Builder createRequest(String path) {
    return HttpRequest.newBuilder(address.resolve("/api/" + path))
        .header("Authorization", "Bearer " + getToken());
  }

  private static Response sendRequest(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response;
      do {
        response = HTTP.send(request.build(), BodyHandlers.ofString());
      } while (response.statusCode() == NOT_READY_STATUS);
      return new Response(response.statusCode(), JSON.readTree(response.body()));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
