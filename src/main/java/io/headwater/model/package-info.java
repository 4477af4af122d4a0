/** What every stage speaks of: tables, row changes, identities and errors. It depends on no other stage. */
package io.headwater.model;
