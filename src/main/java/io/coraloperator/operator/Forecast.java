package io.coraloperator.operator;

import io.coraloperator.api.plan.ResourcePlan;
import io.coraloperator.plan.Result;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What a resource's next reconciles would do, by the same steps.
 *
 * @param clean takes secret values out of a message
 */
public record Forecast(
    List<Result> results,
    boolean frozen,
    List<String> notes,
    Optional<ResourcePlan.Removal> removal,
    Optional<ResourcePlan.Turn> wave,
    UnaryOperator<String> clean) {}
