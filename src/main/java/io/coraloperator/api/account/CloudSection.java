package io.coraloperator.api.account;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cloud's fields in a CoralAccount's spec and status. */
public enum CloudSection {
  AWS("AWS", "AwsReady"),
  AZURE("Azure", "AzureReady"),
  OCI("OCI", "OciReady");

  public final String title;
  public final String condition;

  CloudSection(String title, String condition) {
    this.title = title;
    this.condition = condition;
  }

  public static List<CloudSection> declaredIn(AccountSpec spec) {
    return Stream.of(values()).filter(cloud -> cloud.isIn(spec)).toList();
  }

  public boolean isIn(AccountSpec spec) {
    return switch (this) {
      case AWS -> spec.aws() != null;
      case AZURE -> spec.azure() != null;
      case OCI -> spec.oci() != null;
    };
  }

  public Optional<Registries> registriesIn(AccountSpec spec) {
    return Optional.ofNullable(
        switch (this) {
          case AWS -> spec.aws();
          case AZURE -> spec.azure();
          case OCI -> null;
        });
  }

  public @Nullable SignInRecord signInOf(AccountStatus status) {
    return switch (this) {
      case AWS -> status.aws();
      case AZURE -> status.azure();
      case OCI -> status.oci();
    };
  }
}
