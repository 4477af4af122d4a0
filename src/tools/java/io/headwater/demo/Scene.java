package io.headwater.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.rig.ConnectorFile;
import io.headwater.rig.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A database with some data in it, and an application that keeps writing to it. */
interface Scene {
    /** As in {@code config/<id>.json}. */
    String id();

    String title();

    /** Starts the server and fills it. Returns the connector's settings that only this server and its data call for. */
    Map<String, String> start();

    /** Says whether the server is the real one. */
    String server();

    /** The connectors that the page needs, made from the example. Each has a topic prefix of its own. */
    default List<ConnectorFile> pageConnectors(ConnectorFile example) {
        return List.of(example);
    }

    Duration pace();

    /** Makes the application's next write, and enters it in the ledger. */
    void write(Ledger ledger);

    /** Does what a visitor's button asks, and returns the id of the row concerned, or an empty text. */
    default String press(String button, JsonNode request, Ledger ledger) {
        throw new IllegalArgumentException("There is no such button.");
    }

    /** The ledger's names for the writes that a record reports. */
    List<String> writesIn(Message message);

    /** Whether reconciliation made this record, and not the database's feed. */
    default boolean isRepair(Message message) {
        return false;
    }

    /** A visitor who comes late gets the last record of each slot. */
    default String slot(Message message) {
        return message.topic() + message.key();
    }
}
