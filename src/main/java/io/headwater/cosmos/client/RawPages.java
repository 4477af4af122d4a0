package io.headwater.cosmos.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.cosmos.CosmosAsyncClient;
import com.azure.cosmos.CosmosBridgeInternal;
import com.azure.cosmos.implementation.ImplementationBridgeHelpers.CosmosChangeFeedRequestOptionsHelper;
import com.azure.cosmos.implementation.RxDocumentClientImpl;
import com.azure.cosmos.implementation.RxDocumentServiceRequest;
import com.azure.cosmos.implementation.RxDocumentServiceResponse;
import com.azure.cosmos.implementation.directconnectivity.StoreResponse;
import com.azure.cosmos.implementation.http.HttpHeaders;
import com.azure.cosmos.implementation.http.HttpRequest;
import com.azure.cosmos.implementation.http.HttpTransportSerializer;
import com.azure.cosmos.implementation.spark.OperationContext;
import com.azure.cosmos.implementation.spark.OperationContextAndListenerTuple;
import com.azure.cosmos.implementation.spark.OperationListener;
import com.azure.cosmos.models.CosmosChangeFeedRequestOptions;
import com.azure.cosmos.models.FeedResponse;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import io.headwater.model.value.ExactText;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.lang.reflect.Field;
import java.net.URI;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Takes a feed's pages from the SDK as bytes. Left to itself, the SDK parses a page into a tree of many times its size,
 * and refuses all of it if one item repeats a name or is not valid UTF-8. Its public API can't prevent that, so this
 * uses the hooks of its Spark connector. The plugin bundles the SDK, and its tests fail if an upgrade moves them.
 */
final class RawPages implements HttpTransportSerializer {
    private static final String BODY = "body";
    private static final byte[] PLACEHOLDER = "{\"Documents\":[{}]}".getBytes(UTF_8);

    private final HttpTransportSerializer gateway;

    RawPages(CosmosAsyncClient client) {
        try {
            Field field = RxDocumentClientImpl.class.getDeclaredField("gatewayProxy");
            field.setAccessible(true);
            gateway = (HttpTransportSerializer) field.get(CosmosBridgeInternal.getAsyncDocumentClient(client));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This azure-cosmos is not the version that the plugin bundles", e);
        }
    }

    /** Applies to one read. With {@code viaGateway} it goes through the gateway even if the client is direct. */
    void install(CosmosChangeFeedRequestOptions options, boolean viaGateway) {
        String activity = UUID.randomUUID().toString();
        CosmosChangeFeedRequestOptionsHelper.getCosmosChangeFeedRequestOptionsAccessor()
                .setOperationContext(
                        options, new OperationContextAndListenerTuple(() -> activity, new Hook(this, viaGateway)));
    }

    /** The page as the service wrote it. Direct mode has no such hook, so its trees are written out again. */
    static byte[] body(FeedResponse<JsonNode> response) {
        List<JsonNode> results = response.getResults();
        if (results.size() == 1 && results.get(0).get(BODY) instanceof BinaryNode body) {
            return body.binaryValue();
        }
        String page =
                results.stream().map(JsonNode::toString).collect(Collectors.joining(",", "{\"Documents\":[", "]}"));
        return ExactText.escaped(page).getBytes(UTF_8);
    }

    @Override
    public HttpRequest wrapInHttpRequest(RxDocumentServiceRequest request, URI uri) throws Exception {
        return gateway.wrapInHttpRequest(request, uri);
    }

    /** Gives the SDK a page of one item, which holds the real page's bytes. */
    @Override
    public StoreResponse unwrapToStoreResponse(
            String endpoint, RxDocumentServiceRequest request, int status, HttpHeaders headers, ByteBuf content) {
        if (status != 200 || !content.isReadable()) {
            return gateway.unwrapToStoreResponse(endpoint, request, status, headers, content);
        }
        StoreResponse response =
                gateway.unwrapToStoreResponse(endpoint, request, status, headers, Unpooled.wrappedBuffer(PLACEHOLDER));
        response.getResponseBodyAsJson().withObject("/Documents/0").put(BODY, ByteBufUtil.getBytes(content));
        content.release();
        return response;
    }

    private record Hook(RawPages pages, boolean viaGateway) implements OperationListener {
        @Override
        public void requestListener(OperationContext context, RxDocumentServiceRequest request) {
            request.setHttpTransportSerializer(pages);
            request.useGatewayMode |= viaGateway;
        }

        @Override
        public void responseListener(OperationContext context, RxDocumentServiceResponse response) {}

        @Override
        public void feedResponseReceivedListener(OperationContext context, FeedResponse<?> response) {}

        @Override
        public void feedResponseProcessedListener(OperationContext context, FeedResponse<?> response) {}

        @Override
        public void exceptionListener(OperationContext context, Throwable exception) {}
    }
}
