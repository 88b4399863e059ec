package io.lakereplay.web;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.http.UnauthorizedResponse;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import io.lakereplay.config.ConfigError;
import io.lakereplay.config.ErrorReport;
import io.lakereplay.config.InvalidJobConfigException;
import io.lakereplay.config.SecretRedactor;
import java.util.List;

/** Maps an exception to an HTTP error response, with the console's secrets redacted. */
record HttpExceptionMapper(SecretRedactor redactor) {

  record ErrorResponse(
      @JsonProperty("error") String error,
      @JsonProperty("code") ErrorCode code,
      @JsonProperty("problems") List<ConfigError> problems) {}

  void handleException(Exception exception, Context request) {
    request.status(getStatusCode(exception));
    if (exception instanceof UnauthorizedResponse && request.path().equals("/")) {
      StaticResourceHandler.servePage(request, "locked.html");
      return;
    }
    List<ConfigError> errors =
        exception instanceof InvalidJobConfigException job ? job.getErrors() : List.of();
    ErrorReport report = createReport(exception);
    request.json(
        new ErrorResponse(
            report.message(),
            report.code(),
            errors.stream()
                .map(
                    error ->
                        new ConfigError(
                            error.line(), error.column(), redactor.redact(error.message())))
                .toList()));
  }

  String describeException(Exception exception) {
    return createReport(exception).message();
  }

  private ErrorReport createReport(Exception exception) {
    if (exception instanceof HttpResponseException http) {
      ErrorCode code =
          switch (HttpStatus.forStatus(http.getStatus())) {
            case NOT_FOUND -> ErrorCode.NOT_FOUND;
            case CONFLICT -> ErrorCode.ILLEGAL_STATE;
            default ->
                http.getStatus() < 500 ? ErrorCode.INVALID_ARGUMENT : ErrorCode.INTERNAL_ERROR;
          };
      return ErrorReport.of(new ValidationException(code, "%s", http.getMessage()), redactor);
    }
    return ErrorReport.of(exception, redactor);
  }

  private static int getStatusCode(Exception exception) {
    if (exception instanceof HttpResponseException http) {
      return http.getStatus();
    }
    return (exception instanceof ValidationException
            ? HttpStatus.BAD_REQUEST
            : HttpStatus.INTERNAL_SERVER_ERROR)
        .getCode();
  }
}
