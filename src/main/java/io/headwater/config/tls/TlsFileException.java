package io.headwater.config.tls;

import io.headwater.config.ConfigProblem;
import io.headwater.config.ConfigProblems;

/** A certificate, key or store that can't be used. The message has the fix, and nothing of the file's content. */
public final class TlsFileException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String setting;

    public TlsFileException(String setting, String message) {
        super(message);
        this.setting = setting;
    }

    public ConfigProblem problem() {
        return new ConfigProblem(setting, String.valueOf(getMessage()));
    }

    /** Runs something that reads files, and reports the one that it can't use. */
    public static void check(Runnable reading, ConfigProblems problems) {
        try {
            reading.run();
        } catch (TlsFileException e) {
            problems.add(e.problem());
        }
    }
}
