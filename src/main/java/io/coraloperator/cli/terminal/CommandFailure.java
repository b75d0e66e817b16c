package io.coraloperator.cli.terminal;

/** Ends a command with status 1. The message names the cause and the cure. */
public final class CommandFailure extends RuntimeException {
  public CommandFailure(String message) {
    super(message, null, false, false);
  }
}
