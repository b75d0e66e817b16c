package io.coraloperator.sandbox.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.coraloperator.sandbox.http.Call;
import io.coraloperator.sandbox.http.Pki;
import io.coraloperator.sandbox.http.Request;
import io.coraloperator.sandbox.http.Response;
import io.coraloperator.sandbox.http.Server;
import io.coraloperator.sandbox.http.Traffic;
import io.coraloperator.sandbox.process.Workspace;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * AWS on loopback: one endpoint for every service, told apart by the signature's scope. IAM, STS,
 * Auto Scaling and Logs are kept by moto, and EKS here.
 */
public final class AwsCloud implements AutoCloseable {
  private final Traffic traffic;
  private final Moto moto;
  private final Sts sts;
  private final Map<String, AwsAccount> accounts = new ConcurrentHashMap<>();
  private final Map<String, Caller> callers = new ConcurrentHashMap<>();
  final WebIdentities webIdentities = new WebIdentities(this);
  private final AtomicLong lastAccountId = new AtomicLong(200_000_000_000L);
  private final Server secure;
  private final Server plain;

  public AwsCloud(Traffic traffic, Pki pki, Workspace workspace) {
    this.traffic = traffic;
    moto = new Moto(workspace);
    sts = new Sts(this, moto);
    secure = Server.https(pki, this::serve);
    plain = Server.http(this::serve);
  }

  /** Over TLS, with a certificate from the authority that the cloud was given. */
  public URI endpoint() {
    return secure.uri();
  }

  public URI plainEndpoint() {
    return plain.uri();
  }

  /** An empty account with a new id, whose clusters go in eu-west-1. */
  public AwsAccount newAccount() {
    return newAccount("eu-west-1");
  }

  public AwsAccount newAccount(String region) {
    return newAccount(String.valueOf(lastAccountId.incrementAndGet()), region);
  }

  public AwsAccount newAccount(String id, String region) {
    var account = new AwsAccount(this, moto, id, region);
    accounts.put(id, account);
    return account;
  }

  @Override
  public void close() {
    secure.close();
    plain.close();
    moto.close();
  }

  Caller register(Caller caller) {
    callers.put(caller.accessKeyId(), caller);
    return caller;
  }

  Optional<Caller> caller(String accessKeyId, String sessionToken) {
    return Optional.ofNullable(callers.get(accessKeyId))
        .filter(caller -> caller.sessionToken().equals(sessionToken));
  }

  Optional<AwsAccount> accountOf(String arn) {
    return accounts.values().stream()
        .filter(account -> arn.startsWith(account.iamArn("")))
        .findFirst();
  }

  /** Whether a presigned URL is addressed to STS, under one of its real names or at this cloud. */
  boolean isSts(URI url) {
    return url.toString().matches("https://sts(\\.[a-z0-9-]+)?\\.amazonaws\\.com(\\.cn)?/?\\?.*")
        || Stream.of(endpoint(), plainEndpoint())
            .anyMatch(own -> own.getAuthority().equals(url.getAuthority()));
  }

  /** A query with every value of its repeated keys. */
  static Map<String, List<String>> query(String raw) {
    return Stream.ofNullable(raw)
        .flatMap(text -> Arrays.stream(text.split("&")))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> pair.length == 2)
        .collect(
            groupingBy(
                pair -> URLDecoder.decode(pair[0], UTF_8),
                mapping(pair -> URLDecoder.decode(pair[1], UTF_8), toList())));
  }

  private Response serve(Request request) {
    return request
        .header("Authorization")
        .flatMap(SigV4::inHeader)
        .map(signed -> orRefusal(signed, () -> serve(request, signed)))
        .orElseGet(
            () ->
                "AssumeRoleWithWebIdentity".equals(request.form().get("Action"))
                    ? webIdentities.assumeRole(request.form())
                    : new AwsError(403, "MissingAuthenticationToken", "Not signed").from("sts"));
  }

  private Response serve(Request request, SigV4 signed) {
    Caller caller = authenticate(request, signed);
    AwsAccount account = caller.account();
    Operation operation = operation(caller, signed, request);
    if (account.isOutOfBand(caller)) {
      return operation.answer().get();
    }
    return traffic.handle(
        new Call(
            signed.service(),
            operation.name(),
            account.id(),
            operation.subject(),
            operation.writes()),
        request,
        () ->
            orRefusal(
                signed,
                () -> {
                  account.authorize(caller, signed.service() + ":" + operation.name());
                  return operation.answer().get();
                }));
  }

  private Caller authenticate(Request request, SigV4 signed) {
    boolean json = List.of("eks", "logs", "ecr").contains(signed.service());
    Caller caller =
        caller(signed.accessKeyId(), request.header("X-Amz-Security-Token").orElse(""))
            .orElseThrow(
                () ->
                    new AwsError(
                        403,
                        json ? "UnrecognizedClientException" : "InvalidClientTokenId",
                        "The security token included in the request is invalid."));
    if (!signed.signs(
        caller.secretAccessKey(),
        request.method(),
        request.uri().getRawPath(),
        query(request.uri().getRawQuery()),
        name -> request.header(name).orElse(""),
        request.header("X-Amz-Date").orElse(""),
        request.body())) {
      throw new AwsError(
          403,
          json ? "InvalidSignatureException" : "SignatureDoesNotMatch",
          "The request signature we calculated does not match the signature you provided.");
    }
    return caller;
  }

  private Operation operation(Caller caller, SigV4 signed, Request request) {
    AwsAccount account = caller.account();
    String service = signed.service();
    String region = signed.region();
    return switch (service) {
      case "eks" -> Eks.operation(account, region, request);
      case "iam" -> named(request, () -> account.iamService().handle(request.form()));
      case "sts" -> named(request, () -> sts.handle(caller, region, request.form()));
      case "autoscaling" ->
          named(request, () -> new AutoScaling(moto).handle(account, region, request.form()));
      case "ecr" -> new Operation("GetAuthorizationToken", "", account::registryToken);
      case "ec2" ->
          named(
              request,
              () ->
                  "DescribeRegions".equals(request.form().get("Action"))
                      ? account.describeRegions()
                      : account.subnets().describe(request.form()));
      case "logs" ->
          new Operation(
              request.header("X-Amz-Target").orElse("").replaceFirst(".*\\.", ""),
              request.json().path("logGroupName").asText(),
              () -> logs(account, region, request));
      default -> throw new AwsError(400, "InvalidAction", service + " is not simulated");
    };
  }

  private Response logs(AwsAccount account, String region, Request request) {
    if (!request.json().path("resourceArn").asText().matches("[\\w+=/:,.@-]*")) {
      throw new AwsError(400, "ValidationException", "Invalid resourceArn");
    }
    return moto.json(account, "logs", region, request);
  }

  private static Operation named(Request request, Supplier<Response> answer) {
    Map<String, String> form = request.form();
    String subject =
        Stream.of(
                "RoleName",
                "RoleArn",
                "OpenIDConnectProviderArn",
                "AutoScalingGroupName",
                "Tags.member.1.ResourceId")
            .filter(form::containsKey)
            .map(form::get)
            .findFirst()
            .orElse("");
    return new Operation(form.getOrDefault("Action", ""), subject, answer);
  }

  private static Response orRefusal(SigV4 signed, Supplier<Response> work) {
    try {
      return work.get();
    } catch (AwsError refusal) {
      return refusal.from(signed.service());
    }
  }
}
