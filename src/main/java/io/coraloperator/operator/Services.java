package io.coraloperator.operator;

import io.coraloperator.operator.schedule.Timer;
import io.coraloperator.operator.schedule.WorkLimiter;
import io.coraloperator.operator.status.Events;
import io.coraloperator.operator.status.Telemetry;
import io.coraloperator.operator.watch.Teardown;
import io.coraloperator.operator.watch.Wakeups;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.time.InstantSource;

/** What every kind's controller works with. */
@Singleton
public record Services(
    KubernetesClient management,
    Wakeups wakeups,
    Events events,
    Telemetry telemetry,
    WorkLimiter limiter,
    Teardown teardown,
    InstantSource clock,
    Timer timer) {}
