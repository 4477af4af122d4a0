package io.headwater.config;

/** What is wrong with a setting, and how to fix it. */
public record ConfigProblem(String setting, String message) {
    /** For an error that is not shown beside the setting. */
    public String withSetting() {
        return setting + ": " + message;
    }
}
