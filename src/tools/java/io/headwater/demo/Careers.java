package io.headwater.demo;

import io.headwater.neo4j.standin.Neo4jServer;
import io.headwater.neo4j.standin.StandIn;
import io.headwater.rig.Message;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Made-up people who change jobs, in Neo4j. Each write gives one node or relationship a revision of its own. */
final class Careers implements Scene {
    private static final List<String> COMPANIES = List.of("Millrace", "Oxbow", "Weir & Co");
    private static final List<String> PEOPLE =
            List.of("Ada", "Ben", "Chen", "Dara", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jo", "Kai", "Lena");

    private final Map<String, Long> jobs = new HashMap<>();
    private final Random random = new Random(1);
    private volatile Neo4jServer neo4j;
    private long revision;

    @Override
    public String id() {
        return "neo4j";
    }

    @Override
    public String title() {
        return "Neo4j";
    }

    @Override
    public Map<String, String> start() {
        neo4j = Neo4jServer.start();
        neo4j.run("UNWIND $names AS name CREATE (:Company {name: name, revision: 0})", Map.of("names", COMPANIES));
        neo4j.run(
                "UNWIND $names AS name CREATE (:Person {name: name, salary: 50000, revision: 0})",
                Map.of("names", PEOPLE));
        PEOPLE.forEach(person -> hire(person, ++revision));
        return neo4j.connection();
    }

    @Override
    public String server() {
        if (neo4j == null) {
            return "";
        }
        return neo4j instanceof StandIn
                ? "Part stand-in: real Neo4j Community, with an imitation of Enterprise's change data capture."
                : "Real: Neo4j Enterprise.";
    }

    @Override
    public Duration pace() {
        return Duration.ofMillis(1500);
    }

    @Override
    public void write(Ledger ledger) {
        List<String> seeking =
                PEOPLE.stream().filter(name -> !jobs.containsKey(name)).toList();
        List<String> candidates = seeking.size() > 1 ? seeking : PEOPLE;
        String person = candidates.get(random.nextInt(candidates.size()));
        long next = ++revision;
        if (!jobs.containsKey(person)) {
            ledger.write(Write.logged(person, "c" + next), () -> hire(person, next));
        } else if (random.nextInt(3) > 0) {
            ledger.write(
                    Write.logged(person, "d" + jobs.remove(person)),
                    () -> neo4j.run(
                            "MATCH (:Person {name: $name})-[job:WORKS_FOR]->() DELETE job", Map.of("name", person)));
        } else {
            ledger.write(
                    Write.logged(person, "u" + next),
                    () -> neo4j.run(
                            "MATCH (p:Person {name: $name}) SET p.salary = p.salary + 1000, p.revision = $revision",
                            Map.of("name", person, "revision", next)));
        }
    }

    @Override
    public List<String> writesIn(Message message) {
        if (message.op().equals("r")) {
            return List.of("snapshot of " + message.topic() + message.key());
        }
        return List.of(message.op()
                + (message.op().equals("d") ? message.before() : message.after())
                        .path("revision")
                        .asLong());
    }

    private void hire(String person, long job) {
        neo4j.run(
                "MATCH (p:Person {name: $person}), (c:Company {name: $company})"
                        + " CREATE (p)-[:WORKS_FOR {revision: $revision}]->(c)",
                Map.of("person", person, "company", COMPANIES.get(random.nextInt(COMPANIES.size())), "revision", job));
        jobs.put(person, job);
    }
}
