package io.headwater.record.schema;

/** Tells a key that is data, such as a date or an id, from one that names a field. */
final class DataKeys {
    private static final int LONGEST_NAME = 100;

    private DataKeys() {}

    static boolean isData(String key) {
        if (key.length() > LONGEST_NAME || key.indexOf('@') > 0 || key.contains("://")) {
            return true;
        }
        int letters = 0;
        int digits = 0;
        int runs = 0;
        int run = 0;
        int longestRun = 0;
        for (int i = 0; i < key.length(); i++) {
            char c = key.charAt(i);
            run = c >= '0' && c <= '9' ? run + 1 : 0;
            digits += run > 0 ? 1 : 0;
            runs += run == 1 ? 1 : 0;
            letters += Character.isLetter(c) ? 1 : 0;
            longestRun = Math.max(longestRun, run);
        }
        // Names such as 2fa, sha256, sales_2023 and iso3166_alpha2 stay fields.
        return digits > 0
                && (letters == 0
                        || longestRun >= 5
                        || digits >= 6
                        || runs >= 4
                        || (digits >= 4 && Character.isDigit(key.charAt(0))));
    }
}
