package mailbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"tenon/internal/fleet"
)

const (
	batchSize = 50
	// patience is how long a batch may take.
	patience = 10 * time.Minute
)

// dial sends no password in the clear, except to this machine.
func dial(to *url.URL) (*imapclient.Client, error) {
	address := func(port string) string { return net.JoinHostPort(to.Hostname(), cmp.Or(to.Port(), port)) }
	switch {
	case to.Scheme == "imaps":
		return imapclient.DialTLS(address("993"), nil)
	case to.Hostname() == "localhost" || net.ParseIP(to.Hostname()).IsLoopback():
		return imapclient.DialInsecure(address("143"), nil)
	}
	return imapclient.DialStartTLS(address("143"), nil)
}

func readIMAP(ctx context.Context, source, password string, c *fleet.Cursor, take func(fleet.Mail)) error {
	to, err := url.Parse(source)
	if err != nil || to.Scheme != "imap" && to.Scheme != "imaps" || to.User == nil || strings.Contains(to.User.String(), ":") || password == "" {
		return errors.New("give the folder as imaps://USER@HOST/FOLDER, and the password in TENON_IMAP_PASSWORD")
	}
	client, err := dial(to)
	if err != nil {
		return err
	}
	defer client.Close()
	hangUp := func() { _ = client.Close() }
	limit := time.AfterFunc(patience, hangUp)
	defer limit.Stop()
	defer context.AfterFunc(ctx, hangUp)()
	if err := client.Login(to.User.Username(), password).Wait(); err != nil {
		return fmt.Errorf("%s refuses the login: %w", to.Host, err)
	}
	folder, err := client.Select(cmp.Or(strings.Trim(to.Path, "/"), "INBOX"), &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil || folder.NumMessages == 0 {
		return err
	} else if folder.UIDValidity != c.Validity { // the server has numbered its mails anew
		*c = fleet.Cursor{Validity: folder.UIDValidity}
	}
	return fetch(client, c, take, func() { limit.Reset(patience) })
}

// fetch moves the cursor past whole batches only, as a server may answer in any order. It calls alive after each.
func fetch(client *imapclient.Client, c *fleet.Cursor, take func(fleet.Mail), alive func()) error {
	found, err := client.UIDSearch(&imap.SearchCriteria{UID: []imap.UIDSet{{{Start: imap.UID(c.UID + 1)}}}}, nil).Wait()
	if err != nil {
		return err
	}
	// A range with no end always has the last mail.
	uids := slices.DeleteFunc(found.AllUIDs(), func(uid imap.UID) bool { return uint32(uid) <= c.UID })
	slices.Sort(uids)
	start := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: maxBytes}}
	for batch := range slices.Chunk(uids, batchSize) {
		mails, err := client.Fetch(imap.UIDSetNum(batch...), &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{start}}).Collect()
		if err != nil {
			return err
		}
		for _, m := range mails {
			if len(m.BodySection) > 0 {
				take(parse(fmt.Sprint(c.Validity, "/", m.UID), bytes.NewReader(m.BodySection[0].Bytes)))
			}
		}
		c.UID = uint32(batch[len(batch)-1])
		alive()
	}
	return nil
}
