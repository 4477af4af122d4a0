package io.headwater.sinks;

import org.apache.kafka.connect.json.JsonConverter;

/** A connector knows Protobuf by the name of its converter. */
public final class StandInProtobufConverter extends JsonConverter {}
