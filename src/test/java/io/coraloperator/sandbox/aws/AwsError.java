package io.coraloperator.sandbox.aws;

import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.util.List;
import java.util.UUID;

/** A refusal, which each service words in its own protocol. */
public final class AwsError extends RuntimeException {
  private final int status;
  private final String code;

  public AwsError(int status, String code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
  }

  /** The usual way in which a service says "slow down". Only EKS uses 429 for it. */
  public static AwsError throttled(String service) {
    return switch (service) {
      case "eks" -> new AwsError(429, "ThrottlingException", "Rate exceeded");
      case "logs" -> new AwsError(400, "ThrottlingException", "Rate exceeded");
      default -> new AwsError(400, "Throttling", "Rate exceeded");
    };
  }

  /** EKS's other way, which looks like a mistake of the caller's. */
  public static AwsError requestLimitExceeded() {
    return new AwsError(400, "InvalidRequestException", "Request limit exceeded.");
  }

  static AwsError denied(Caller caller, String action) {
    return new AwsError(
        403,
        action.startsWith("eks:") ? "AccessDeniedException" : "AccessDenied",
        "User: %s is not authorized to perform: %s because no identity-based policy allows the %s action"
            .formatted(caller.arn(), action, action));
  }

  static AwsError notFound(String message) {
    return new AwsError(404, "ResourceNotFoundException", message);
  }

  static AwsError inUse(String message) {
    return new AwsError(409, "ResourceInUseException", message);
  }

  static AwsError invalid(String message) {
    return new AwsError(400, "InvalidParameterException", message);
  }

  /** The answer as the given service would send it, under a new request id. */
  public Response from(String service) {
    String requestId = UUID.randomUUID().toString();
    if (List.of("eks", "logs", "ecr").contains(service)) {
      return Response.json(status, Json.object().put("__type", code).put("message", getMessage()))
          .withHeader("x-amzn-ErrorType", code)
          .withHeader("x-amzn-RequestId", requestId);
    }
    return Response.xml(
        status,
        "<ErrorResponse><Error><Type>Sender</Type>%s%s</Error>%s</ErrorResponse>"
            .formatted(
                Xml.element("Code", code),
                Xml.element("Message", getMessage()),
                Xml.element("RequestId", requestId)));
  }
}
