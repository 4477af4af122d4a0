package io.headwater.command;

/** Why a command cannot do its work, and the fix. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommandException(String message) {
        super(message);
    }
}
