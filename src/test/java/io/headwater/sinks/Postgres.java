package io.headwater.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.Json;
import io.headwater.rig.Ports;
import io.headwater.rig.Program;
import io.headwater.rig.Requirements;
import io.headwater.rig.Scratch;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A server of Debian's PostgreSQL, on loopback, which is read with its own {@code psql}. */
final class Postgres implements AutoCloseable {
    private final Path bin = findBin();
    private final int port = Ports.free();
    private final Path data = Scratch.folder("postgres");
    private final Program server;

    Postgres() throws IOException {
        if (isRoot()) {
            data.getParent().toFile().setExecutable(true, false);
            Files.setOwner(
                    data, data.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
        }
        Program.run(
                "initdb",
                unprivileged(
                        "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"));
        server = Program.start(
                "postgres",
                unprivileged("postgres", "-F", "-h", Ports.HOST, "-p", "" + port, "--unix_socket_directories="));
        server.await("serve", () -> query("select 1").equals(List.of("1")));
    }

    Map<String, String> connection() {
        return Map.of("connection.url", "jdbc:postgresql://" + Ports.HOST + ":" + port + "/postgres");
    }

    /** The rows of a topic's table, if it exists. */
    Collection<JsonNode> rows(String topic) {
        return select("to_jsonb(t)", topic.replace('.', '_')).stream()
                .map(Json::parse)
                .toList();
    }

    /** Nothing while the table does not exist. */
    List<String> select(String columns, String table) {
        return table(table)
                .map(name -> query("select " + columns + " from " + name + " t"))
                .orElse(List.of());
    }

    /** The table whose name begins so, quoted. */
    Optional<String> table(String start) {
        return query("select quote_ident(tablename) from pg_tables where starts_with(tablename, '" + start + "')")
                .stream()
                .findFirst();
    }

    /** A line for each row, with {@code |} between its values. */
    List<String> query(String sql) {
        ProcessBuilder psql = new ProcessBuilder(
                        bin.resolve("psql").toString(),
                        "-XAt",
                        "-h",
                        Ports.HOST,
                        "-p",
                        "" + port,
                        "-U",
                        "postgres",
                        "-c",
                        sql)
                .redirectErrorStream(true);
        psql.environment().put("PGCLIENTENCODING", "UTF8");
        try {
            Process process = psql.start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(sql + " failed: " + output);
            }
            return output.lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A kill would leave its shared memory behind. */
    @Override
    public void close() {
        Program.run("pg_ctl", unprivileged("pg_ctl", "stop", "--mode=immediate"));
        server.close();
    }

    /** PostgreSQL refuses to run as root. */
    private List<String> unprivileged(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of("env", "--chdir=/", "PGDATA=" + data));
        if (isRoot()) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.add(bin.resolve(program).toString());
        command.addAll(List.of(arguments));
        return command;
    }

    private static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    private static Path findBin() {
        return Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .map(version -> version.toPath().resolve("bin"))
                .filter(folder -> Files.exists(folder.resolve("initdb")))
                .findFirst()
                .orElseThrow(() -> Requirements.unmet("Install Debian's package postgresql."));
    }
}
