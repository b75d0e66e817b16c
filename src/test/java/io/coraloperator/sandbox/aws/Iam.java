package io.coraloperator.sandbox.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.SandboxClock;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.http.Response;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One account's IAM: moto, with the habits and limits of the real service that moto lacks. */
final class Iam {
  private static final String AWS_POLICY = "arn:aws:iam::aws:policy/";
  private static final int TRUST_LIMIT = 2_048;
  private static final int INLINE_LIMIT = 10_240;

  private record Role(String name, Instant created, Map<String, Integer> policySizes) {}

  private final AwsAccount account;
  private final Moto moto;
  private final Map<String, Role> roles = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Iam(AwsAccount account, Moto moto) {
    this.account = account;
    this.moto = moto;
  }

  synchronized Response handle(Map<String, String> request) {
    Map<String, String> form = new LinkedHashMap<>(request);
    Role role = roles.get(form.getOrDefault("RoleName", ""));
    if (role != null) {
      form.put("RoleName", role.name());
    }
    checkTags(form);
    return switch (form.getOrDefault("Action", "")) {
      case "CreateRole" -> dated(form, createRole(form));
      case "UpdateAssumeRolePolicy" -> {
        form.put("PolicyDocument", storedTrust(form.get("PolicyDocument")));
        yield send(form);
      }
      case "PutRolePolicy" -> role == null ? send(form) : putPolicy(role, form);
      case "DeleteRolePolicy" ->
          then(send(form), () -> role.policySizes().remove(form.get("PolicyName")));
      case "DeleteRole" -> then(send(form), () -> roles.remove(role.name()));
      case "AttachRolePolicy", "DetachRolePolicy" -> send(withStandInPolicy(form));
      case "ListAttachedRolePolicies" -> asAwsPolicies(send(form));
      case "GetRole" -> dated(form, send(form));
      case "ListRolePolicies" -> onePolicyAPage(form);
      default -> send(form);
    };
  }

  /** The role's trust, once other services can see the role. */
  synchronized Optional<Trust> trustOf(String roleArn) {
    return Optional.ofNullable(roles.get(roleArn.substring(roleArn.lastIndexOf('/') + 1)))
        .filter(role -> !role.created().plus(account.lags().freshRole).isAfter(SandboxClock.now()))
        .map(role -> send(Map.of("Action", "GetRole", "RoleName", role.name())))
        .filter(found -> Xml.texts(found, "Arn").contains(roleArn))
        .map(found -> Xml.texts(found, "AssumeRolePolicyDocument").getFirst())
        .map(encoded -> new Trust(parse(URLDecoder.decode(encoded, UTF_8))));
  }

  boolean hasOidcProvider(String arn) {
    return send(Map.of("Action", "GetOpenIDConnectProvider", "OpenIDConnectProviderArn", arn))
            .status()
        == 200;
  }

  /** moto takes seconds to load AWS's own policies, so one in the account stands in for each. */
  private Map<String, String> withStandInPolicy(Map<String, String> form) {
    String arn = form.get("PolicyArn");
    if (arn.startsWith(AWS_POLICY)) {
      String rest = arn.substring(AWS_POLICY.length());
      int name = rest.lastIndexOf('/') + 1;
      var _ =
          send(
              Map.of(
                  "Action",
                  "CreatePolicy",
                  "Path",
                  "/of-aws/" + rest.substring(0, name),
                  "PolicyName",
                  rest.substring(name),
                  "PolicyDocument",
                  "{\"Version\": \"2012-10-17\", \"Statement\": [{\"Effect\": \"Allow\", \"Action\": \"ec2:DescribeVolumes\", \"Resource\": \"*\"}]}"));
      form.put("PolicyArn", account.iamArn("policy/of-aws/" + rest));
    }
    return form;
  }

  private Response asAwsPolicies(Response reply) {
    return reply.status() == 200
        ? Response.xml(200, reply.text().replace(account.iamArn("policy/of-aws/"), AWS_POLICY))
        : reply;
  }

  private Response createRole(Map<String, String> form) {
    String name = form.get("RoleName");
    if (!name.matches("[\\w+=,.@-]{1,64}")) {
      throw new AwsError(400, "ValidationError", "The specified value for roleName is invalid.");
    }
    form.put("AssumeRolePolicyDocument", storedTrust(form.get("AssumeRolePolicyDocument")));
    return then(
        send(form), () -> roles.put(name, new Role(name, SandboxClock.now(), new HashMap<>())));
  }

  private Response putPolicy(Role role, Map<String, String> form) {
    JsonNode document = parse(form.get("PolicyDocument"));
    Map<String, Integer> sizes = new HashMap<>(role.policySizes());
    sizes.put(form.get("PolicyName"), document.toString().length());
    if (sizes.values().stream().mapToInt(size -> size).sum() > INLINE_LIMIT) {
      throw new AwsError(
          409,
          "LimitExceeded",
          "Maximum policy size of %d bytes exceeded for role %s"
              .formatted(INLINE_LIMIT, role.name()));
    }
    form.put("PolicyDocument", reshaped(document).toString());
    return then(send(form), () -> role.policySizes().putAll(sizes));
  }

  /** moto is on the wall clock, which the sandbox's may be ahead of. */
  private Response dated(Map<String, String> form, Response reply) {
    Role role = roles.get(form.get("RoleName"));
    return role == null || reply.status() != 200
        ? reply
        : Response.xml(
            200,
            reply
                .text()
                .replaceFirst(
                    "(?<=<CreateDate>)[^<]*",
                    role.created().truncatedTo(ChronoUnit.SECONDS).toString()));
  }

  private Response onePolicyAPage(Map<String, String> form) {
    String after = form.getOrDefault("Marker", "");
    form.remove("Marker");
    Response all = send(form);
    if (all.status() != 200) {
      return all;
    }
    List<String> left =
        Xml.texts(all, "member").stream().filter(n -> n.compareTo(after) > 0).sorted().toList();
    return Xml.result(
        "ListRolePolicies",
        left.stream()
                .limit(1)
                .map(name -> Xml.element("member", name))
                .collect(Collectors.joining("", "<PolicyNames>", "</PolicyNames>"))
            + Xml.element("IsTruncated", String.valueOf(left.size() > 1))
            + (left.size() > 1 ? Xml.element("Marker", left.getFirst()) : ""));
  }

  private static void checkTags(Map<String, String> form) {
    form.forEach(
        (key, value) -> {
          if (key.startsWith("Tags.member.") && !value.matches("[\\p{L}\\p{Z}\\p{N}_.:/=+@-]*")) {
            throw new AwsError(
                400,
                "ValidationError",
                "Value at '%s' failed to satisfy constraint: Member must satisfy regular expression pattern"
                    .formatted(key));
          }
        });
  }

  private static String storedTrust(String text) {
    if (!(reshaped(parse(text)) instanceof ObjectNode document)) {
      throw new AwsError(400, "MalformedPolicyDocument", "Syntax errors in policy.");
    }
    if (!document.has("Version")) {
      document.put("Version", "2008-10-17");
    }
    if (document.toString().length() > TRUST_LIMIT) {
      throw new AwsError(
          409, "LimitExceeded", "Cannot exceed quota for ACLSizePerRole: " + TRUST_LIMIT);
    }
    return document.toString();
  }

  /** Keys and list items change places, and a list of one string becomes that string. */
  private static JsonNode reshaped(JsonNode node) {
    if (node instanceof ObjectNode object) {
      ObjectNode moved = object.objectNode();
      object
          .propertyStream()
          .toList()
          .reversed()
          .forEach(field -> moved.set(field.getKey(), reshaped(field.getValue())));
      return moved;
    }
    if (node instanceof ArrayNode array && !array.isEmpty()) {
      List<JsonNode> items = array.valueStream().map(Iam::reshaped).toList();
      if (!items.getFirst().isTextual()) {
        return array.arrayNode().addAll(items);
      }
      return items.size() == 1 ? items.getFirst() : array.arrayNode().addAll(items.reversed());
    }
    return node;
  }

  private static JsonNode parse(String document) {
    try {
      return Json.parse(document);
    } catch (UncheckedIOException e) {
      throw new AwsError(400, "MalformedPolicyDocument", "This policy contains invalid Json");
    }
  }

  private Response send(Map<String, String> form) {
    return moto.query(account, "iam", account.region(), form);
  }

  private static Response then(Response response, Runnable onSuccess) {
    if (response.status() == 200) {
      onSuccess.run();
    }
    return response;
  }
}
