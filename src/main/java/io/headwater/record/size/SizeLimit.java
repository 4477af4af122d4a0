package io.headwater.record.size;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.model.Change;
import io.headwater.model.Identity;
import io.headwater.model.SourceException;
import io.headwater.model.Table;
import io.headwater.record.config.RecordConfig;
import io.headwater.record.layout.JsonFormat;
import io.headwater.record.layout.Payload;
import io.headwater.record.schema.Sizes;
import java.time.Duration;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks records against {@code record.max.bytes}. One that may or may not fit is left to the producer, whose refusal
 * stops the task. But under {@code errors.tolerance=all} the worker would drop it and store its offset, so there a
 * record must surely fit.
 */
public final class SizeLimit {
    private static final Logger LOG = LoggerFactory.getLogger(SizeLimit.class);

    /** What the producer adds for a batch and a record, beside the lengths of its parts. */
    private static final int FRAMING_BYTES = 82;
    /** Covers those lengths too, and the ids of two schemas. */
    private static final int LOOSE_FRAMING_BYTES = 128 + 2 * ConverterKind.SCHEMA_ID_BYTES;
    /** Covers the schema that JsonConverter, as the header converter, puts around a text. */
    private static final int HEADER_SCHEMA_BYTES = 64;

    private static final int KEY_SHOWN = 500;
    private static final Duration WARN_EVERY = Duration.ofMinutes(1);

    public final int maxBytes;
    public final ConverterKind valueEncoding;
    private final ConverterKind keyEncoding;
    private final boolean plainHeaders;
    private final boolean producerDecides;
    private final boolean transformed;
    private final boolean offersReferences;
    private long warnAtNanos = System.nanoTime();

    public SizeLimit(RecordConfig settings) {
        maxBytes = settings.maxBytes();
        keyEncoding = encoding(settings, "key.converter");
        valueEncoding = encoding(settings, "value.converter");
        plainHeaders = settings.original("header.converter").matches("(.*\\.)?Simple(Header)?(Converter)?");
        producerDecides = (settings.original(RecordConfig.RECORD_MAX_BYTES).isEmpty()
                        || settings.original(RecordConfig.PRODUCER_LIMIT).equals(Integer.toString(maxBytes)))
                && !settings.original("errors.tolerance").equalsIgnoreCase("all");
        transformed = !settings.original("transforms").isEmpty();
        offersReferences = settings.onOversize() == RecordConfig.OnOversize.FAIL;
    }

    private static ConverterKind encoding(RecordConfig settings, String converter) {
        return ConverterKind.of(settings.original(converter), settings.original(converter + ".schemas.enable"));
    }

    /** Decides for nearly all records, without reading their text. */
    public boolean fitsEasily(long keyAtMost, Payload payload, @Nullable Headers headers) {
        long size = LOOSE_FRAMING_BYTES + keyAtMost + payload.atMost();
        if (headers != null) {
            for (Header header : headers) {
                size += header.key().length() + Sizes.atMost(header.value()) + 2L * HEADER_SCHEMA_BYTES;
            }
        }
        return size <= maxBytes;
    }

    /** The size as the producer counts it against {@code max.request.size}. */
    public SizeRange measure(@Nullable Object key, Payload payload, @Nullable Headers headers) {
        SizeRange size = SizeRange.exactly(FRAMING_BYTES + 1)
                .plus(keyEncoding.size(key).withLength())
                .plus(valueEncoding.size(payload.value()).withLength());
        if (headers != null) {
            for (Header header : headers) {
                String value = String.valueOf(header.value());
                SizeRange text = plainHeaders
                        ? SizeRange.exactly(value.getBytes(UTF_8).length)
                        : new SizeRange(value.length(), Sizes.of(header.value()) + HEADER_SCHEMA_BYTES);
                size = size.plus(SizeRange.exactly(header.key().length()).withLength())
                        .plus(text.withLength());
            }
        }
        return size;
    }

    /** For a record that has no smaller form. Throws unless it may be sent. */
    public void require(
            Change change, @Nullable Object key, long keyAtMost, Payload payload, @Nullable Headers headers) {
        if (!fitsEasily(keyAtMost, payload, headers)) {
            SizeRange size = measure(key, payload, headers);
            if (!fits(size) && !leavesToProducer(change.table(), change.identity(), size)) {
                throw refusal(change.table(), change.identity(), size, false);
            }
        }
    }

    public boolean fits(SizeRange size) {
        return size.most() <= maxBytes;
    }

    /** Whether to send a record that does not surely fit. A transform can make it smaller. On the poll thread. */
    public boolean leavesToProducer(Table table, Object key, SizeRange size) {
        boolean sent = producerDecides && (size.least() <= maxBytes || transformed);
        if (sent && System.nanoTime() - warnAtNanos >= 0) {
            warnAtNanos = System.nanoTime() + WARN_EVERY.toNanos();
            LOG.warn(
                    "{} It is sent, and the task stops if the producer refuses it.{}",
                    describe(table, key, size),
                    doubt(size));
        }
        return sent;
    }

    public SourceException refusal(Table table, Object key, SizeRange size) {
        return refusal(table, key, size, offersReferences);
    }

    private SourceException refusal(Table table, Object key, SizeRange size, boolean orReference) {
        return SourceException.fatal(describe(table, key, size) + doubt(size) + " To let it through, raise "
                + RecordConfig.PRODUCER_LIMIT + " (record.max.bytes follows it unless it is set) and the topic's "
                + "max.message.bytes. Or leave its large fields out with fields.exclude"
                + (orReference ? ", or send its key alone with on.oversize=reference." : "."));
    }

    /** @param key a Struct, or the row's identity where the layout's key may hold more of the row */
    private String describe(Table table, Object key, SizeRange size) {
        String shown = key instanceof Identity identity ? identity.parts().toString() : JsonFormat.text((Struct) key);
        return "The record of " + table + " with key " + shown.substring(0, Math.min(shown.length(), KEY_SHOWN))
                + " is estimated at " + size.most() + " bytes, and record.max.bytes is " + maxBytes + ".";
    }

    private String doubt(SizeRange size) {
        return size.least() <= maxBytes
                        && (keyEncoding == ConverterKind.UNKNOWN || valueEncoding == ConverterKind.UNKNOWN)
                ? " It may be smaller, since a task cannot see the worker's converters: to have it measured, repeat"
                        + " key.converter and value.converter, with their settings, in this connector's config."
                : "";
    }
}
