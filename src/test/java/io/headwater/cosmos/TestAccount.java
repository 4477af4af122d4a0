package io.headwater.cosmos;

import com.azure.cosmos.CosmosClient;
import com.azure.cosmos.CosmosClientBuilder;
import io.headwater.cosmos.gateway.Gateway;
import io.headwater.rig.Requirements;
import io.headwater.rig.TestCertificates;

/**
 * The account that a test runs against, shared by the tests of a JVM. It is the one that {@code HEADWATER_TEST_COSMOS_ENDPOINT} and
 * {@code HEADWATER_TEST_COSMOS_KEY} name, else Microsoft's emulator where Docker runs, else the stand-in gateway.
 */
public final class TestAccount {
    private static TestAccount standIn;
    private static TestAccount best;

    private final String endpoint;
    private final String key;
    private final Gateway gateway;
    private CosmosClient client;

    TestAccount(String endpoint, String key, Gateway gateway) {
        this.endpoint = endpoint;
        this.key = key;
        this.gateway = gateway;
        TestCertificates.trustInThisJvm();
    }

    public static synchronized TestAccount best() {
        if (best == null) {
            String named = System.getenv("HEADWATER_TEST_COSMOS_ENDPOINT");
            if (named != null) {
                best = new TestAccount(named, System.getenv("HEADWATER_TEST_COSMOS_KEY"), null);
            } else {
                best = Requirements.dockerRuns() ? new TestAccount(Emulator.start(), Emulator.KEY, null) : standIn();
            }
        }
        return best;
    }

    /** The emulator lacks that feed, and a named account has it only if {@code HEADWATER_TEST_COSMOS_ALL_VERSIONS=true} says so. */
    public static TestAccount withAllVersions() {
        return Boolean.parseBoolean(System.getenv("HEADWATER_TEST_COSMOS_ALL_VERSIONS")) ? best() : standIn();
    }

    /** For what no real account does on demand: splits, merges and faults. */
    public static synchronized TestAccount standIn() {
        if (standIn == null) {
            Gateway gateway = Gateway.start();
            standIn = new TestAccount(gateway.endpoint(), gateway.key(), gateway);
        }
        return standIn;
    }

    /** An empty database that no other test has. */
    public TestDatabase newDatabase() {
        return new TestDatabase(this);
    }

    /** Null unless this is the stand-in. */
    public Gateway gateway() {
        return gateway;
    }

    String endpoint() {
        return endpoint;
    }

    /** What connectors get: a read-only key, where one is known. */
    String readKey() {
        return gateway == null ? key : gateway.readOnlyKey();
    }

    synchronized CosmosClient client() {
        if (client == null) {
            client = new CosmosClientBuilder()
                    .endpoint(endpoint)
                    .key(key)
                    .gatewayMode()
                    .buildClient();
        }
        return client;
    }
}
