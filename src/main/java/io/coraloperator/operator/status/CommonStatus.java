package io.coraloperator.operator.status;

import io.coraloperator.api.PlannedChange;
import io.coraloperator.api.Progress;
import io.coraloperator.api.StatusCondition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operator's part of a status. */
public record CommonStatus(
    Long observedGeneration,
    List<StatusCondition> conditions,
    @Nullable List<PlannedChange> plan,
    @Nullable String lastHandledReconcileAt)
    implements Progress {}
