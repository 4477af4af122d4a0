package io.headwater.neo4j.standin;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import io.headwater.rig.Ports;
import io.headwater.rig.Wait;
import java.util.List;
import java.util.Map;
import org.neo4j.driver.AuthTokens;
import org.neo4j.driver.Driver;
import org.neo4j.driver.GraphDatabase;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** Neo4j Enterprise in a container. Only the user can accept its licence, by the variable that the image reads. */
final class Enterprise implements Neo4jServer {
    private static final String LICENCE = "NEO4J_ACCEPT_LICENSE_AGREEMENT";

    private final int port = Ports.free();
    private final GenericContainer<?> container = new GenericContainer<>("neo4j:5.26-enterprise");
    private final Driver driver;

    Enterprise() {
        container
                .withEnv(LICENCE, System.getenv(LICENCE))
                .withEnv("NEO4J_AUTH", USER + "/" + PASSWORD)
                .withEnv("NEO4J_dbms_usage__report_enabled", "false")
                .withEnv("NEO4J_db_tx__log_rotation_size", "128k")
                .withEnv("NEO4J_db_tx__log_preallocate", "false")
                // A port that Docker chose would change at a restart.
                .withCreateContainerCmdModifier(create -> create.getHostConfig()
                        .withPortBindings(
                                new PortBinding(Binding.bindIpAndPort(Ports.HOST, port), ExposedPort.tcp(7687))))
                .start();
        driver = GraphDatabase.driver(uri(), AuthTokens.basic(USER, PASSWORD));
        awaitDatabase();
        mode(Mode.FULL);
    }

    static boolean isAvailable() {
        return List.of("yes", "eval").contains(String.valueOf(System.getenv(LICENCE)))
                && DockerClientFactory.instance().isDockerAvailable();
    }

    @Override
    public String uri() {
        return "bolt://" + Ports.HOST + ":" + port;
    }

    @Override
    public Driver driver() {
        return driver;
    }

    @Override
    public void mode(Mode mode) {
        run("ALTER DATABASE neo4j SET OPTION txLogEnrichment '" + mode + "' WAIT");
    }

    @Override
    public void prune() {
        run("CALL dbms.setConfigValue('db.tx_log.rotation.retention_policy', '1 files')");
        for (int file = 0; file < 4; file++) {
            run("CREATE (:Filler {text: $text})", Map.of("text", "x".repeat(200_000)));
            run("MATCH (n:Filler) DELETE n");
            run("CALL db.checkpoint()");
        }
        run("CALL dbms.setConfigValue('db.tx_log.rotation.retention_policy', '2 days')");
    }

    /** The grants are those of docs/neo4j.md. */
    @Override
    public void createUser(String name, String password, boolean mayReadChanges) {
        Map<String, String> parameters = Map.of("name", name, "password", password);
        run("CREATE OR REPLACE USER $name SET PASSWORD $password CHANGE NOT REQUIRED", parameters);
        run("CREATE OR REPLACE ROLE $name", parameters);
        run("GRANT ROLE $name TO $name", parameters);
        run("GRANT ACCESS ON DATABASE neo4j TO $name", parameters);
        run("GRANT MATCH {*} ON GRAPH neo4j TO $name", parameters);
        run("GRANT SHOW CONSTRAINT ON DATABASE neo4j TO $name", parameters);
        run("GRANT EXECUTE PROCEDURE db.cdc.* ON DBMS TO $name", parameters);
        if (mayReadChanges) {
            run("GRANT EXECUTE BOOSTED PROCEDURE db.cdc.query ON DBMS TO $name", parameters);
        }
    }

    @Override
    public void restart() {
        container
                .getDockerClient()
                .restartContainerCmd(container.getContainerId())
                .exec();
        awaitDatabase();
    }

    @Override
    public void close() {
        driver.close();
        container.stop();
    }

    private void awaitDatabase() {
        Wait.forThis("Neo4j to start")
                .ignoreExceptions()
                .until(() -> !run("RETURN 1").isEmpty());
    }
}
