package io.headwater.config.tls;

import io.headwater.config.ConfigProblem;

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
}
