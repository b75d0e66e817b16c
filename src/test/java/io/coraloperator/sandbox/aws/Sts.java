package io.coraloperator.sandbox.aws;

import io.coraloperator.sandbox.http.Response;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** STS. moto issues the sessions but would refuse nobody, so the trust policy is checked here. */
final class Sts {
  private final AwsCloud cloud;
  private final Moto moto;

  Sts(AwsCloud cloud, Moto moto) {
    this.cloud = cloud;
    this.moto = moto;
  }

  Response handle(Caller caller, String region, Map<String, String> form) {
    return switch (form.getOrDefault("Action", "")) {
      case "GetCallerIdentity" ->
          Xml.result(
              "GetCallerIdentity",
              Xml.element("Arn", caller.arn())
                  + Xml.element("UserId", caller.accessKeyId())
                  + Xml.element("Account", caller.account().id()));
      case "AssumeRole" -> assumeRole(caller, region, form);
      default -> throw new AwsError(400, "InvalidAction", "Could not find the operation");
    };
  }

  private Response assumeRole(Caller caller, String region, Map<String, String> form) {
    String roleArn = form.get("RoleArn");
    AwsAccount owner =
        cloud
            .accountOf(roleArn)
            .filter(
                account ->
                    trusts(account, roleArn, caller, "sts:AssumeRole", form.get("ExternalId")))
            .orElseThrow(
                () ->
                    new AwsError(
                        403,
                        "AccessDenied",
                        "User: %s is not authorized to perform: sts:AssumeRole on resource: %s"
                            .formatted(caller.arn(), roleArn)));
    if (caller.hasSessionTags()
        && !trusts(owner, roleArn, caller, "sts:TagSession", form.get("ExternalId"))) {
      throw new AwsError(
          403,
          "AccessDenied",
          "User: %s is not authorized to perform: sts:TagSession on resource: %s"
              .formatted(caller.arn(), roleArn));
    }
    Response session = moto.query(owner, "sts", region, form);
    cloud.register(
        new Caller(
            owner,
            Xml.texts(session, "AccessKeyId").getFirst(),
            Xml.texts(session, "SecretAccessKey").getFirst(),
            Xml.texts(session, "SessionToken").getFirst(),
            roleArn,
            Xml.texts(session, "Arn").getFirst()));
    return session;
  }

  private static boolean trusts(
      AwsAccount owner, String roleArn, Caller caller, String action, String externalId) {
    Map<String, String> context = new HashMap<>();
    Optional.ofNullable(externalId).ifPresent(id -> context.put("sts:ExternalId", id));
    Set<String> principals = Set.of(caller.iamArn(), caller.account().iamArn("root"));
    return owner
        .iamService()
        .trustOf(roleArn)
        .filter(trust -> trust.allows(principals, action, context))
        .isPresent();
  }
}
