package io.coraloperator.plan;

/** Carries a {@link Finding.Waiting} to the runner from code that cannot return one. */
public final class StillWaiting extends Interruption {
  private final transient Finding.Waiting waiting;

  public StillWaiting(String message) {
    this(Finding.waiting(message));
  }

  public StillWaiting(Finding.Waiting waiting) {
    super(waiting.message());
    this.waiting = waiting;
  }

  Finding.Waiting waiting() {
    return waiting;
  }

  @Override
  public Reason reason() {
    return waiting.reason();
  }

  @Override
  public StillWaiting saying(String message) {
    return new StillWaiting(waiting.saying(message));
  }
}
