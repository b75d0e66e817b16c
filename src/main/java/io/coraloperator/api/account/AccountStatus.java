package io.coraloperator.api.account;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.coraloperator.api.Progress;
import io.coraloperator.api.StatusCondition;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the operator found of a CoralAccount. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record AccountStatus(
    @Nullable Long observedGeneration,
    @Nullable List<StatusCondition> conditions,
    @Nullable String lastHandledReconcileAt,
    @JsonPropertyDescription("The last sign-in to AWS that worked.") @Nullable SignInRecord aws,
    @JsonPropertyDescription("The last sign-in to Azure that worked.") @Nullable SignInRecord azure,
    @JsonPropertyDescription("The last sign-in to OCI that worked.") @Nullable SignInRecord oci,
    @JsonPropertyDescription("The operator, or shard, that checks this account.")
        @Nullable String checkedBy,
    @JsonPropertyDescription("When it last did so, whatever the outcome.")
        @Nullable String checkedAt)
    implements Progress {

  public static final AccountStatus NONE =
      new AccountStatus(null, null, null, null, null, null, null, null);

  /** A status with each cloud's last sign-in, if it has one. */
  public static AccountStatus of(
      @Nullable Long observedGeneration,
      @Nullable List<StatusCondition> conditions,
      @Nullable String lastHandledReconcileAt,
      Function<CloudSection, @Nullable SignInRecord> signIns,
      @Nullable String checkedBy,
      @Nullable String checkedAt) {
    return new AccountStatus(
        observedGeneration,
        conditions,
        lastHandledReconcileAt,
        signIns.apply(CloudSection.AWS),
        signIns.apply(CloudSection.AZURE),
        signIns.apply(CloudSection.OCI),
        checkedBy,
        checkedAt);
  }
}
