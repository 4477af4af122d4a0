package io.headwater.neo4j.client;

/** How many rows to ask for so that a page fits its bytes. It starts low, since rows may be of any size. */
public final class PageSize {
    private static final int FIRST = 64;
    private static final int MOST = 16_384;

    private int limit = FIRST;

    public synchronized int limit() {
        return limit;
    }

    public synchronized void shrink() {
        limit = Math.max(1, limit / 4);
    }

    public synchronized void adapt(Neo4jConnection.ResultPage<?> page, int maxBytes) {
        int rows = page.rows().size();
        if (rows > 0) {
            // A tenth is left over, so that rows which vary a little are not fetched only to be cut off.
            long fitting = maxBytes * 9L / 10 * rows / Math.max(1, page.bytes());
            limit = (int) Math.max(1, Math.min(Math.min(fitting, MOST), Math.max(limit, rows * 4L)));
        }
    }
}
