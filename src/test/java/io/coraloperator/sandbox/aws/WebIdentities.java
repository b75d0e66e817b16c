package io.coraloperator.sandbox.aws;

import io.coraloperator.sandbox.http.Response;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** AssumeRoleWithWebIdentity, the one call that is not signed. */
final class WebIdentities {
  private final AwsCloud cloud;
  private final Map<String, String> roleByToken = new ConcurrentHashMap<>();

  WebIdentities(AwsCloud cloud) {
    this.cloud = cloud;
  }

  String issue(String roleArn) {
    var token = "projected-" + UUID.randomUUID();
    roleByToken.put(token, roleArn);
    return token;
  }

  Response assumeRole(Map<String, String> form) {
    String role = roleByToken.get(form.getOrDefault("WebIdentityToken", ""));
    if (role == null || !role.equals(form.get("RoleArn"))) {
      return new AwsError(
              403, "AccessDenied", "Not authorized to perform sts:AssumeRoleWithWebIdentity")
          .from("sts");
    }
    Caller session =
        cloud.accountOf(role).orElseThrow().newSession(role.replaceFirst(".*/", ""), false);
    return Xml.result(
        "AssumeRoleWithWebIdentity",
        "<Credentials>%s</Credentials>"
            .formatted(
                Xml.element("AccessKeyId", session.accessKeyId())
                    + Xml.element("SecretAccessKey", session.secretAccessKey())
                    + Xml.element("SessionToken", session.sessionToken())));
  }
}
