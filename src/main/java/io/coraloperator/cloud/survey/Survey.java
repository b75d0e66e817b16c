package io.coraloperator.cloud.survey;

import io.coraloperator.api.account.AwsAccess;
import io.coraloperator.api.account.AzureAccess;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.api.account.OciAccess;
import io.coraloperator.api.cluster.ClusterId;
import io.coraloperator.plan.Interruption;
import io.coraloperator.plan.Redactor;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One sign-in to one cloud. Each failure is an {@link Interruption}. */
public interface Survey {
  /** A region, subscription or compartment. One that cannot be listed hides no other. */
  record Area(String title, Supplier<List<Listed>> clusters) {}

  record Listed(ClusterId id, String name, Supplier<Map<String, String>> tags) {}

  /** The cloud's part of a CoralAccount. */
  record Access(@Nullable AwsAccess aws, @Nullable AzureAccess azure, @Nullable OciAccess oci) {}

  /** A name for the CoralAccount, the same in every run. */
  String accountName();

  Access access();

  List<Area> areas();

  /** Reads nothing. */
  FoundCluster open(ClusterId id, CoralAccount account, Redactor redactor);
}
