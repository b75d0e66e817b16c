package io.coraloperator.account;

import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.account.AccountStatus;
import io.coraloperator.api.account.SignInRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A section of a CoralAccount. */
enum CloudSection {
  AWS("AWS", "AwsReady"),
  AZURE("Azure", "AzureReady"),
  OCI("OCI", "OciReady");

  final String title;
  final String condition;

  CloudSection(String title, String condition) {
    this.title = title;
    this.condition = condition;
  }

  static List<CloudSection> declaredIn(AccountSpec spec) {
    return Stream.of(values()).filter(cloud -> cloud.isIn(spec)).toList();
  }

  boolean isIn(AccountSpec spec) {
    return switch (this) {
      case AWS -> spec.aws() != null;
      case AZURE -> spec.azure() != null;
      case OCI -> spec.oci() != null;
    };
  }

  @Nullable SignInRecord signInOf(AccountStatus status) {
    return switch (this) {
      case AWS -> status.aws();
      case AZURE -> status.azure();
      case OCI -> status.oci();
    };
  }
}
