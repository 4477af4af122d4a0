/** What every stage speaks of: tables, row changes, identities and errors. It depends on no other stage. */
@NullMarked
package io.headwater.model;

import org.jspecify.annotations.NullMarked;
