package io.headwater.config;

import java.util.ArrayList;
import java.util.List;

/** Collects what a check finds wrong with a config, in the order found. */
public final class ConfigProblems {
    private final List<ConfigProblem> found = new ArrayList<>();

    public void add(ConfigProblem problem) {
        found.add(problem);
    }

    public void add(String setting, String message) {
        add(new ConfigProblem(setting, message));
    }

    public void addIf(boolean wrong, String setting, String message) {
        if (wrong) {
            add(setting, message);
        }
    }

    public void addAll(List<ConfigProblem> problems) {
        found.addAll(problems);
    }

    public boolean isEmpty() {
        return found.isEmpty();
    }

    public List<ConfigProblem> list() {
        return List.copyOf(found);
    }
}
