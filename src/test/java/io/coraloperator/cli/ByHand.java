package io.coraloperator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.coraloperator.sandbox.AgentChart;
import io.coraloperator.sandbox.ClusterHost;
import io.coraloperator.sandbox.Sandbox;
import io.coraloperator.sandbox.aws.AwsAccount;
import io.coraloperator.sandbox.azure.Tenant;
import io.coraloperator.sandbox.http.Client;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.oci.Tenancy;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Builds a fleet as people do without the operator, and says how they sign in to it. */
public record ByHand(Sandbox sandbox) {
  /** Installs the agent as the vendor's guide does, and gives its connect token. */
  @CanIgnoreReturnValue
  public String agent(ClusterHost host, AgentChart chart, String values) {
    var token = sandbox.controlPlane().issueToken();
    install(
        host,
        "default",
        "coral-agent",
        chart.reference(),
        chart.version(),
        "{controlPlaneUrl: '%s', connectToken: {value: %s}, %s}"
            .formatted(sandbox.controlPlane().url(), token, values));
    return token;
  }

  public void install(
      ClusterHost host,
      String namespace,
      String release,
      String chart,
      String version,
      String values) {
    var folder = "by-hand/" + UUID.randomUUID();
    sandbox
        .workspace()
        .run(
            sandbox.workspace().write(folder + "/kubeconfig", host.adminKubeconfig()),
            List.of(
                "helm",
                "install",
                release,
                chart,
                "--version=" + version,
                "--namespace=" + namespace,
                "--disable-openapi-validation",
                "--values=" + sandbox.workspace().write(folder + "/values.yaml", values)));
  }

  public Map<String, String> variables(AwsAccount aws) {
    var variables = new HashMap<>(aws.secretData());
    variables.putAll(
        Map.of(
            "AWS_ENDPOINT_URL", sandbox.aws().endpoint().toString(), "AWS_REGION", aws.region()));
    return variables;
  }

  public Map<String, String> variables(Tenant tenant) {
    return Map.of(
        "AZURE_TENANT_ID",
        tenant.id(),
        "AZURE_CLIENT_ID",
        tenant.application().clientId(),
        "AZURE_CLIENT_SECRET",
        tenant.application().secret(),
        "AZURE_AUTHORITY_HOST",
        sandbox.azure().authorityHost().toString(),
        "AZURE_RESOURCE_MANAGER_ENDPOINT",
        sandbox.azure().resourceManagerEndpoint().toString());
  }

  public Map<String, String> variables(Tenancy tenancy) {
    tenancy
        .secretData()
        .forEach((file, text) -> sandbox.workspace().write("home/.oci/" + file, text));
    return Map.of("OCI_CLI_ENDPOINT", sandbox.oci().endpoint().toString());
  }

  /** An az on PATH that has the tenant's tokens, and no variable with a credential. */
  public Map<String, String> afterAzLogin(Tenant tenant) {
    var arm = sandbox.azure().resourceManagerEndpoint().toString();
    var az =
        sandbox
            .workspace()
            .write(
                "az-" + tenant.id() + "/az",
                """
        #!/bin/sh
        case "$*" in *%s*) token=%s ;; *) token=%s ;; esac
        echo '{"accessToken": "'$token'", "expiresOn": "2100-01-01 00:00:00.000000", "expires_on": 4102444800}'
        """
                    .formatted(
                        arm,
                        token(tenant, arm),
                        token(tenant, "6dae42f8-4368-4678-94ff-3960e28e3630")));
    sandbox.workspace().run("chmod", "+x", az.toString());
    return Map.of(
        "PATH",
        az.getParent() + ":" + System.getenv("PATH"),
        "AZURE_RESOURCE_MANAGER_ENDPOINT",
        arm);
  }

  private String token(Tenant tenant, String audience) {
    try (var http = new Client(sandbox.pki())) {
      var form =
          "client_id=%s&client_secret=%s&scope=%s/.default"
              .formatted(
                  tenant.application().clientId(),
                  URLEncoder.encode(tenant.application().secret(), UTF_8),
                  audience);
      return Json.parse(
              http.send(
                      HttpRequest.newBuilder(
                              sandbox
                                  .azure()
                                  .authorityHost()
                                  .resolve("/" + tenant.id() + "/oauth2/v2.0/token"))
                          .POST(HttpRequest.BodyPublishers.ofString(form)))
                  .body())
          .path("access_token")
          .asText();
    }
  }
}
