package io.headwater.config;

/** What is wrong with a setting, and how to put it right. */
public record ConfigProblem(String setting, String message) {}
