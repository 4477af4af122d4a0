package io.headwater.demo;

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

    /** What the page needs beyond the example config. */
    default Map<String, String> pageSettings() {
        return Map.of();
    }

    Duration pace();

    /** Makes the application's next write, and enters it in the ledger. */
    void write(Ledger ledger);

    /** The ledger's names for the writes that a record reports. */
    List<String> writesIn(Message message);

    /** A visitor who comes late gets the last record of each slot. */
    default String slot(Message message) {
        return message.topic() + message.key();
    }
}
