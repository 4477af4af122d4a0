package io.headwater.rig;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a JDK for a server that needs a newer one than the tests run on. */
public final class Jdks {
    private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");

    private Jdks() {}

    /** The {@code java} of this JDK if it will do, or else of one in a variable {@code JAVA_HOME_*} or in /usr/lib/jvm. */
    public static String java(int leastVersion) {
        if (Runtime.version().feature() >= leastVersion) {
            return Program.jdkTool("java");
        }
        Stream<Path> named = System.getenv().entrySet().stream()
                .filter(variable -> variable.getKey().startsWith("JAVA_HOME_"))
                .map(variable -> Path.of(variable.getValue()));
        Stream<Path> installed = Stream.of(
                        Objects.requireNonNullElse(new File("/usr/lib/jvm").listFiles(), new File[0]))
                .map(File::toPath);
        return Stream.concat(named, installed)
                .filter(home -> version(home) >= leastVersion)
                .map(home -> home.resolve("bin/java").toString())
                .findFirst()
                .orElseThrow(() -> Requirements.unmet(
                        "Install Java " + leastVersion + " or later, and name it in JAVA_HOME_" + leastVersion + "."));
    }

    private static int version(Path home) {
        try {
            Matcher version = VERSION.matcher(Files.readString(home.resolve("release")));
            return version.find() ? Integer.parseInt(version.group(1)) : 0;
        } catch (IOException notAJdk) {
            return 0;
        }
    }
}
