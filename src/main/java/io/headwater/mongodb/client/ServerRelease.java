package io.headwater.mongodb.client;

/** The releases of MongoDB at which the connector's behaviour changes. */
public enum ServerRelease {
    /** The oldest that has pre-images, expanded events and lookups by UUID. */
    V6_0(17),
    /** Spells out the paths of an update that could be read in two ways. */
    V6_1(18),
    /** Refuses a stream from before a shard's removal. */
    V8_0(25);

    final int wireVersion;

    ServerRelease(int wireVersion) {
        this.wireVersion = wireVersion;
    }
}
