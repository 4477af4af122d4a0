package io.headwater.cosmos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import io.headwater.spi.Feed;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What Headwater relies on in Azure's libraries, which run here on a newer Netty than they were built for. */
class ClientTest {
    private final TestDatabase database = TestAccount.standIn().newDatabase();
    private final TestContainer items = database.container("items", 1, "/id");

    @AfterEach
    void drop() {
        database.close();
    }

    @Test
    void pagesOfLargeItemsShrinkToTheBytesAllowed() {
        int size = 100_000;
        IntStream.range(0, 30).forEach(i -> items.upsert("{'id':'" + i + "','pad':'" + "x".repeat(size) + "'}"));
        try (OpenSource source = new OpenSource(database.config("start.from=earliest"));
                Feed feed = source.split.openFeed(source.start())) {
            feed.poll(10_000);

            OpenSource.Read page = new OpenSource.Read(feed.poll(550_000).events(), "");

            assertThat(page.changes()).hasSize(5).allMatch(change -> Math.abs(change.bytes() - size) < 1000);
        }
    }

    /** The stand-in has no direct protocol, but the all-versions feed goes through the gateway in either mode. */
    @Test
    void aDirectClientStarts() {
        try (OpenSource source =
                new OpenSource(database.config("cosmos.connection=direct", "cosmos.feed=all-versions"))) {
            String start = source.start();
            items.upsert("{'id':'a'}");

            assertThat(source.drain(start).ids()).containsExactly("a");
        }
    }

    /** Here a direct read fails for want of that protocol. On the service it could be for an item that the SDK refuses. */
    @Test
    void aDirectClientRepeatsAFailedReadThroughTheGateway() {
        try (OpenSource gateway = new OpenSource(database.config());
                OpenSource direct = new OpenSource(database.config("cosmos.connection=direct"));
                Feed feed = direct.split.openFeed(gateway.start())) {
            items.upsert("{'id':'a'}");

            assertThatRuntimeException().isThrownBy(() -> feed.poll(OpenSource.BYTES));

            assertThat(feed.poll(OpenSource.BYTES).events()).hasSize(1);
        }
    }

    @Test
    void theHttpClientThatFetchesEntraIdTokensSpeaksTls() {
        HttpRequest unsigned =
                new HttpRequest(HttpMethod.GET, TestAccount.standIn().endpoint());
        try (HttpResponse response = HttpClient.createDefault().sendSync(unsigned, Context.NONE)) {
            assertThat(response.getStatusCode()).isEqualTo(401);
        }
    }
}
