package io.headwater.cosmos.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.time.ZonedDateTime;

/** One read of either change feed. */
final class ChangeFeed {
    private static final int MAX_PAGE_BYTES = 4 * 1024 * 1024;

    private final Container container;
    private final Request request;
    private final Partition partition;
    private final boolean allVersions;
    private final long newest;
    private final ByteArrayOutputStream page = new ByteArrayOutputStream();

    private ChangeFeed(Container container, Request request) {
        this.container = container;
        this.request = request;
        this.partition = container.partitions.withId(request.rangeId());
        this.newest = partition.lsn - container.takeLag();
        this.allVersions = "Full-Fidelity Feed".equalsIgnoreCase(request.header("a-im"));
    }

    static Reply read(Container container, Request request) {
        synchronized (container) {
            return new ChangeFeed(container, request).read();
        }
    }

    private Reply read() {
        String min = request.headers().getOrDefault("x-ms-start-epk", "");
        String max = request.headers().getOrDefault("x-ms-end-epk", "FF");
        String since = request.header("if-modified-since");
        long seconds = since == null
                ? 0
                : ZonedDateTime.parse(since, RFC_1123_DATE_TIME).toEpochSecond();
        int hint = Integer.parseInt(request.headers().getOrDefault("x-ms-max-item-count", "100"));

        long start = start();
        long end = container.emptyPages ? Math.min(start + 1, newest) : newest;
        long last = 0;
        int count = 0;
        write("{\"_rid\":\"" + container.rid + "\",\"Documents\":[");
        for (Version version : (allVersions ? partition.history : partition.latest).tailSet(Version.after(start))) {
            if (version.lsn > end) {
                break;
            }
            if (!version.isIn(min, max) || version.seconds < seconds) {
                continue;
            }
            // A transaction stays in one page, whatever the hint says.
            if ((version.lsn != last || container.cutsTransactions)
                    && ((hint > 0 && count >= hint) || page.size() >= MAX_PAGE_BYTES)) {
                end = last;
                break;
            }
            write(count++ == 0 ? "" : ",");
            if (allVersions) {
                writeChange(version);
            } else {
                page.write(version.json, 0, version.json.length - 1);
                write(",\"_lsn\":" + version.lsn + "}");
            }
            last = version.lsn;
        }
        write("],\"_count\":" + count + "}");
        Reply reply = (count == 0 && end >= newest ? Reply.empty(304) : new Reply(200, page.toByteArray()))
                .charged(2)
                .header("etag", "\"" + end + "\"")
                .header("x-ms-item-count", count);
        return container.sessionTokenFormat.isEmpty()
                ? reply
                : reply.header("x-ms-session-token", container.sessionTokenFormat.formatted(partition.id, newest));
    }

    private long start() {
        String position = request.header("if-none-match");
        long lsn = position == null ? 0 : position.equals("*") ? newest : Long.parseLong(position.replace("\"", ""));
        if (allVersions && !container.allVersions) {
            throw new Refusal(400, 0, "Change feed mode 'All Versions and Deletes' is not enabled for this account.");
        }
        if (allVersions && !"2021-09-15".equals(request.header("x-ms-cosmos-changefeed-wire-format-version"))) {
            throw new Refusal(400, 0, "The stand-in gateway has only the wire format 2021-09-15.");
        }
        if (allVersions && (position == null || request.header("if-modified-since") != null)) {
            throw new Refusal(400, 0, "This change feed mode must start from now or from a continuation.");
        }
        if (allVersions && partition.merged && !position.equals("*")) {
            throw new Refusal(
                    500,
                    0,
                    "Specified argument was out of the range of valid values. (Parameter 'Partition has"
                            + " more than two children which is not supported')");
        }
        if (allVersions && lsn < partition.retainedAfter) {
            throw new Refusal(400, 0, "The continuation is outside of the retention period.");
        }
        return lsn;
    }

    private void writeChange(Version version) {
        ObjectNode metadata = Json.object().put("lsn", version.lsn).put("crts", version.seconds);
        metadata.put(
                "operationType", version.json == null ? "delete" : version.previousLsn == 0 ? "create" : "replace");
        if (version.previousLsn != 0) {
            metadata.put("previousImageLSN", version.previousLsn);
        }
        if (version.json == null) {
            metadata.put("id", version.id).set("partitionKey", container.key.named(version.partitionKey));
        }
        if (version.expired) {
            metadata.put("timeToLiveExpired", true);
        }
        write("{\"current\":");
        page.writeBytes(version.json == null ? "{}".getBytes(UTF_8) : version.json);
        if (version.previous != null) {
            write(",\"previous\":");
            page.writeBytes(version.previous);
        }
        write(",\"metadata\":" + metadata + "}");
    }

    private void write(String json) {
        page.writeBytes(json.getBytes(UTF_8));
    }
}
