package io.headwater.demo;

import io.headwater.rig.Connector;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.TopicReader;
import io.headwater.rig.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.logging.LogManager;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs until Ctrl-C, or until nothing is left running. */
public final class Demo {
    private static final Pattern USERS_TOPICS = Pattern.compile("(?!__|connect-\\w+-(config|offset|status)$).*");

    private Demo() {}

    public static void main(String[] arguments) {
        LogManager.getLogManager().reset(); // The drivers log through it, among the records.
        List<Show> shows = List.of(new Show(new Market()), new Show(new Grocery()), new Show(new Careers()));
        try {
            if (arguments.length == 0) {
                playAll(shows);
            } else {
                play(Path.of(arguments[0]), shows);
            }
        } catch (IOException | RuntimeException e) {
            Console.say(reason(e));
        }
        System.exit(1);
    }

    private static void playAll(List<Show> shows) throws IOException {
        CompletableFuture<Cluster> cluster = new CompletableFuture<>();
        String address = new Site(shows, cluster).serve(System.getenv().getOrDefault("DEMO_PORT", "3000"));
        Console.say("The page is at " + address + ". Ctrl-C stops everything.");
        List<Thread> playing = shows.stream()
                .map(show -> inBackground(show.scene.title(), () -> show.play(cluster, show.scene::pageConnectors)))
                .toList();
        cluster.complete(new Cluster());
        // The address soon scrolls away under the records.
        while (playing.stream().anyMatch(Thread::isAlive)) {
            Console.say("==> The page is at " + address);
            Wait.sleep(Duration.ofSeconds(5));
        }
    }

    private static void play(Path file, List<Show> shows) throws IOException {
        for (Show show : shows) {
            if (Files.exists(show.configFile()) && Files.isSameFile(file, show.configFile())) {
                Console.say(show.configFile() + " gets the connection of the demo's own database."
                        + " For yours, pass a copy of it. Ctrl-C stops everything.");
                show.play(CompletableFuture.supplyAsync(Cluster::new), List::of);
                return;
            }
        }
        followOwnDatabase(ConnectorFile.read(file));
    }

    private static void followOwnDatabase(ConnectorFile file) {
        Cluster cluster = new Cluster();
        Connector connector = cluster.create(file);
        Console.say("Records follow as they arrive. Ctrl-C stops everything.");
        try (TopicReader topics = cluster.broker.read(USERS_TOPICS)) {
            Optional<String> failure = Optional.empty();
            while (failure.isEmpty()) {
                Wait.sleep(Duration.ofMillis(200));
                failure = connector.status().failure();
                topics.drain(Console::print);
            }
            Console.say("The connector has failed: " + causes(failure.get()));
        }
    }

    static Thread inBackground(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setUncaughtExceptionHandler((ignored, e) -> Console.say(name + " has stopped: " + reason(e)));
        thread.start();
        return thread;
    }

    static String reason(Throwable e) {
        Throwable cause = e instanceof CompletionException ? e.getCause() : e;
        return cause.getMessage() == null ? cause.toString() : cause.getMessage();
    }

    /** A stack trace's messages, without its frames. */
    static String causes(String trace) {
        return trace.lines().filter(line -> !line.startsWith("\t")).collect(Collectors.joining("\n"));
    }
}
