package mailbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"tenon/internal/fleet"
)

const patience = 10 * time.Minute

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
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	if err := client.Login(to.User.Username(), password).Wait(); err != nil {
		return fmt.Errorf("%s refuses the login: %w", to.Host, err)
	}
	folder, err := client.Select(cmp.Or(strings.Trim(to.Path, "/"), "INBOX"), &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil || folder.NumMessages == 0 {
		return err
	} else if folder.UIDValidity != c.Validity { // the server has numbered its mails anew
		*c = fleet.Cursor{Validity: folder.UIDValidity}
	}
	return fetch(client, c, take)
}

func fetch(client *imapclient.Client, c *fleet.Cursor, take func(fleet.Mail)) error {
	after, start := c.UID, &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: maxBytes}}
	mails := client.Fetch(imap.UIDSet{{Start: imap.UID(after + 1)}}, &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{start}})
	for next := mails.Next(); next != nil; next = mails.Next() {
		m, err := next.Collect()
		if err != nil {
			return errors.Join(err, mails.Close())
		} else if uint32(m.UID) > after && len(m.BodySection) > 0 { // a range with no end always has the last mail
			take(parse(fmt.Sprint(c.Validity, "/", m.UID), bytes.NewReader(m.BodySection[0].Bytes)))
			c.UID = max(c.UID, uint32(m.UID))
		}
	}
	return mails.Close()
}
