package io.headwater.cosmos.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Checks each request's key signature or Entra ID token. */
final class Credentials {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final String MASTER = "type=master&ver=1.0&sig=";
    private static final String AAD = "type=aad&ver=1.0&sig=";

    final String key = newKey();
    final String readOnlyKey = newKey();
    private final Map<String, Role> tokens = new ConcurrentHashMap<>();

    /** With no containers, it is assigned on the account. Any role may read the account's own description. */
    private record Role(Access access, List<Container> scope) {
        boolean reaches(List<String> path) {
            return scope.isEmpty()
                    || path.isEmpty()
                    || (path.size() >= 4 && scope.stream().anyMatch(one -> one.isAt(path.get(1), path.get(3))));
        }
    }

    static String newKey() {
        byte[] key = new byte[64];
        RANDOM.nextBytes(key);
        return Base64.getEncoder().encodeToString(key);
    }

    String issueToken(Access access, List<Container> scope) {
        String token = UUID.randomUUID().toString();
        tokens.put(token, new Role(access, scope));
        return token;
    }

    void check(Request request) {
        String authorization = URLDecoder.decode(request.headers().getOrDefault("authorization", ""), UTF_8);
        if (authorization.startsWith(AAD)) {
            checkToken(request, authorization.substring(AAD.length()));
        } else if (!authorization.equals(MASTER + sign(request, key))
                && (request.isWrite() || !authorization.equals(MASTER + sign(request, readOnlyKey)))) {
            throw new Refusal(
                    401,
                    0,
                    "The input authorization token can't serve the request. The wrong key is being used or the"
                            + " expected payload is not built as per the protocol.");
        }
    }

    private void checkToken(Request request, String token) {
        Role granted = tokens.get(token);
        if (granted == null) {
            throw new Refusal(401, 5013, "The provided AAD token is not valid.");
        }
        Access needed = request.isWrite()
                ? Access.WRITE
                : request.resourceType().equals("docs") ? Access.READ : Access.METADATA;
        if (granted.access().compareTo(needed) < 0 || !granted.reaches(request.path())) {
            throw new Refusal(
                    403, 5301, "Request is blocked because the principal does not have required RBAC permissions.");
        }
    }

    private static String sign(Request request, String key) {
        String text = String.join(
                "\n",
                request.method().toLowerCase(Locale.ROOT),
                request.resourceType(),
                link(request.path()),
                request.headers().getOrDefault("x-ms-date", "").toLowerCase(Locale.ROOT),
                "",
                "");
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(Base64.getDecoder().decode(key), "HmacSHA256"));
            return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The resource, or a feed's owner: its whole path by names, or its own lower-case rid. */
    private static String link(List<String> path) {
        List<String> resource = path.subList(0, path.size() / 2 * 2);
        boolean byRid = resource.size() > 1 && resource.get(1).matches("[\\w+-]{6}==");
        return byRid ? resource.get(resource.size() - 1).toLowerCase(Locale.ROOT) : String.join("/", resource);
    }
}
