package io.coraloperator.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Where a Helm chart comes from. */
public interface ChartSource {
  String REPOSITORY_RULE =
      "!has(self.repository) || self.repository.matches(r'^(oci|https)://[^\\s/@?#]+(/[^\\s?#]*)?$')";
  String REPOSITORY_MESSAGE =
      "repository must be an oci:// or https:// URL, with credentials in pullSecretRef";
  String NAME_RULE = "!has(self.name) || self.name.matches('^[A-Za-z0-9][A-Za-z0-9._-]*$')";
  String NAME_MESSAGE = "name must be a chart's name, with no path";
  String VERSION_RULE =
      "!has(self.version) || self.version.matches('^v?[0-9]+[.][0-9]+[.][0-9]+([-+][0-9A-Za-z.+-]+)?$')";
  String VERSION_MESSAGE = "version must be one exact chart version, such as 1.4.2, not a range";

  @Size(max = 2048)
  @JsonPropertyDescription("An oci:// or https:// chart repository.")
  @Nullable String repository();

  @Size(max = 253)
  @JsonPropertyDescription("The chart's name in the repository.")
  @Nullable String name();

  @Size(max = 128)
  @JsonPropertyDescription("The chart's exact version.")
  @Nullable String version();

  @Pattern("^sha256:[0-9a-f]{64}$")
  @JsonPropertyDescription(
      "The digest that this version must have: the one that helm push prints for oci://, or the archive's SHA-256 for https://. Any other content is refused.")
  @Nullable String digest();

  @JsonPropertyDescription(
      "A Secret with the keys username and password, or of type kubernetes.io/dockerconfigjson.")
  @Nullable NameRef pullSecretRef();
}
